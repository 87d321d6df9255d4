/// Conversions that the extension modules share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <cstring>
#include <string>

#include "firesight/base/error.hpp"
#include "firesight/base/mask.hpp"
#include "firesight/data/dataset_writer.hpp"
#include "firesight/data/predict.hpp"
#include "firesight/detector.hpp"
#include "gil.hpp"

namespace firesight::python {

/// Carries `read_image` and `write_collage` from the module that has them to those that need them.
struct Loader {
  ImageLoader load;
  CollageWriter draw_collage;
};

/// Text that may hold a file name, which need not be UTF-8.
inline py::str to_text(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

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
inline py::array to_array(const Image& image) {
  const py::capsule owner(new Image(image), [](void* held) { delete static_cast<Image*>(held); });
  return py::array_t<uint8_t>({image.size().height, image.size().width, 3}, image.view().data,
                              owner);
}

/// Shares the bytes, as booleans.
inline py::array to_array(const Mask& mask) {
  const py::capsule owner(new Mask(mask), [](void* held) { delete static_cast<Mask*>(held); });
  return {py::dtype::of<bool>(), {mask.size().height, mask.size().width}, mask.row(0), owner};
}

/// As (xyxy, scores, labels).
inline py::tuple to_arrays(const Detections& found) {
  const py::ssize_t count = std::ssize(found);
  py::array_t<float> xyxy({count, py::ssize_t{4}});
  py::array_t<float> scores(count);
  py::array_t<int64_t> labels(count);
  for (py::ssize_t i = 0; i < count; ++i) {
    std::memcpy(xyxy.mutable_data(i), &found[i].box, sizeof(Box));
    scores.mutable_at(i) = found[i].score;
    labels.mutable_at(i) = found[i].label;
  }
  return py::make_tuple(xyxy, scores, labels);
}

/// Each row is (xyxy, score, label).
using DetectionRows = std::vector<std::tuple<std::array<float, 4>, float, int>>;

inline Detections to_detections(const DetectionRows& rows) {
  Detections found;
  for (const auto& [xyxy, score, label] : rows) {
    found.push_back({{xyxy[0], xyxy[1], xyxy[2], xyxy[3]}, score, label});
  }
  return found;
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
