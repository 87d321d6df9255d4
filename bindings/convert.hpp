/// Conversions that the extension modules share.
#pragma once

#include <pybind11/numpy.h>

#include <cstring>
#include <string>

#include "firesight/base/error.hpp"
#include "firesight/base/mask.hpp"
#include "firesight/data/dataset_writer.hpp"
#include "firesight/data/predict.hpp"
#include "firesight/detector.hpp"
#include "record.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

/// An argument that is converted to packed numbers if it is not that already.
template <class Number>
using Packed = py::array_t<Number, py::array::c_style | py::array::forcecast>;

using Pixels = Typed<py::array, "numpy.typing.NDArray[numpy.uint8]">;
using MaskArray = Typed<py::array, "numpy.typing.NDArray[numpy.bool_]">;
using OnProgress =
    Typed<py::object, "collections.abc.Callable[[firesight._core.Progress], object] | None">;

/// Carries `read_image` and `write_collage` from the module that has them to those that need them.
struct Loader {
  ImageLoader load;
  CollageWriter draw_collage;
};

/// The array must outlive the view.
inline ImageView to_view(const py::array& array) {
  if (!py::isinstance<py::array_t<uint8_t>>(array) || array.ndim() != 3 || array.shape(2) != 3) {
    throw UsageError("an image must be a height x width x 3 array of uint8 RGB, not " +
                     std::string(py::str(array.attr("shape"))) + " of " +
                     std::string(py::str(array.dtype())));
  }
  check_image_size(array.shape(1), array.shape(0));
  const bool packed = (array.flags() & py::array::c_style) != 0;
  if (!packed && (array.strides(2) != 1 || array.strides(1) != 3)) {
    throw UsageError("an image's pixels must lie side by side");
  }
  return {static_cast<const uint8_t*>(array.data()),
          {static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))},
          packed ? 3 * array.shape(1) : array.strides(0)};
}

/// Shares the pixels.
inline Pixels to_array(const Image& image) {
  const py::capsule owner(new Image(image), [](void* held) { delete static_cast<Image*>(held); });
  return py::array(py::dtype::of<uint8_t>(), {image.size().height, image.size().width, 3},
                   image.view().data, owner);
}

/// Shares the bytes, as booleans.
inline MaskArray to_array(const Mask& mask) {
  const py::capsule owner(new Mask(mask), [](void* held) { delete static_cast<Mask*>(held); });
  return py::array(py::dtype::of<bool>(), {mask.size().height, mask.size().width}, mask.row(0),
                   owner);
}

using Corners = std::tuple<double, double, double, double>;

inline Corners to_corners(const Box& box) { return {box.x1, box.y1, box.x2, box.y2}; }

inline Corners to_corners(const CocoBox& box) {
  return {box.x, box.y, box.x + box.width, box.y + box.height};
}

/// One member of each detection, which may be several numbers.
template <class Number, class Member>
py::array_t<Number> column(const Detections& found, Member Detection::* member,
                           const std::vector<py::ssize_t>& shape) {
  py::array_t<Number> values(shape);
  for (py::ssize_t i = 0; i < std::ssize(found); ++i) {
    if constexpr (std::is_arithmetic_v<Member>) {
      values.mutable_at(i) = found[i].*member;
    } else {
      std::memcpy(values.mutable_data(i), &(found[i].*member), sizeof(Member));
    }
  }
  return values;
}

template <>
inline constexpr auto kRecord<Detections> = Record(
    "firesight._core.Detections", Shape::kObject,
    "One picture's boxes, highest score first. `xyxy` is N x 4 corners, in pixels of the upright, "
    "full-size picture.",
    FIELD_AS(xyxy, column<float>(self, &Detection::box, {std::ssize(self), 4})),
    FIELD_AS(scores, column<float>(self, &Detection::score, {std::ssize(self)})),
    FIELD_AS(labels, column<int64_t>(self, &Detection::label, {std::ssize(self)})));

/// Each row is (xyxy, score, label).
using DetectionRows = std::vector<std::tuple<std::array<float, 4>, float, int>>;

inline Detections to_detections(const DetectionRows& rows) {
  Detections found;
  for (const auto& [xyxy, score, label] : rows) {
    found.push_back({{xyxy[0], xyxy[1], xyxy[2], xyxy[3]}, score, label});
  }
  return found;
}

using Records = Typed<py::object, "numpy.typing.NDArray[numpy.void]">;
using DataFrame = Typed<py::object, "pandas.DataFrame">;

/// A method for a table or a display, which Python's `_native_results` has under this name.
template <class Result>
auto in_python(const char* name) {
  return [name](const py::object& self) -> Result {
    const py::module_ results = py::module_::import("firesight.metrics._native_results");
    return call_python(results.attr(name), py::make_tuple(self));
  };
}

/// Lets Ctrl-C through, then calls `callback` unless it is None. That must outlive the result.
inline ProgressCallback to_progress(py::handle callback = py::none()) {
  return [callback](const Progress& progress) {
    const AcquiredGil gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!callback.is_none()) call_python(callback, py::make_tuple(progress));
  };
}

}  // namespace firesight::python
