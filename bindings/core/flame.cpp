#include "firesight/flame.hpp"

#include "core/parts.hpp"

namespace firesight::python {
namespace {

Channels order(bool bgr) { return bgr ? Channels::kBgr : Channels::kRgb; }

}  // namespace

template <>
inline constexpr auto kRecord<FlameResult> = Record(
    "firesight._core.Flames", Shape::kObject,
    "What one frame shows. `regions` are groups of touching flame pixels, the largest first.",
    FIELD_AS(mask, to_array(self.mask)), FIELD(regions),
    FIELD_AS(area_ratio, self.mask.area_ratio()));

void bind_flame(py::module_& m) {
  bind_record<FlameResult>(m);
  bind_record<FlameScore>(m);
  bind_record<FlameReport>(m);
  py::class_<FlameOptions>(m, "FlameOptions")
      .def(py::init())
      .def_readwrite("nu", &FlameOptions::nu)
      .def_readwrite("gamma", &FlameOptions::gamma)
      .def_readwrite("background", &FlameOptions::background)
      .def_readwrite("context", &FlameOptions::context)
      .def_readwrite("max_pixels", &FlameOptions::max_pixels)
      .def_readwrite("seed", &FlameOptions::seed)
      .def_readwrite("min_area", &FlameOptions::min_area)
      .def_readwrite("threads", &FlameOptions::threads);

  py::classh<FlameDetector, Detector>(m, "FlameDetector")
      .def_static(
          "fit_pixels",
          [](const Packed<uint8_t>& rgb, const FlameOptions& options) {
            if (rgb.ndim() != 2) throw UsageError("pixels must be an N x 3 array");
            const auto points = Points<uint8_t>::row_major(rgb.data(), rgb.shape(0), rgb.shape(1));
            return without_gil([&] { return FlameDetector::fit(points, options); });
          },
          "rgb"_a, "options"_a)
      .def_static(
          "fit_frame",
          [](const Pixels& frame, const Packed<bool>& flame, const FlameOptions& options) {
            const ImageView view = to_view(frame);
            const Mask mask = to_mask(flame);
            return without_gil([&] { return FlameDetector::fit(view, mask, options); });
          },
          "frame"_a, "mask"_a, "options"_a)
      .def_static("load", &FlameDetector::load, ReleaseGil(), "path"_a, "threads"_a)
      .def_static("is_stored_at", &FlameDetector::is_stored_at, "path"_a)
      .def_static(
          "from_bytes",
          [](const py::bytes& bytes) {
            return FlameDetector::from_file(
                TensorFile::parse(std::string_view(bytes), "the pickle"));
          },
          "data"_a)
      .def("to_bytes",
           [](const FlameDetector& self) { return py::bytes(self.to_file().serialise()); })
      .def("save", &FlameDetector::save, "path"_a)
      .def(
          "mask",
          [](const FlameDetector& self, const Pixels& frame, bool bgr, bool table) {
            const ImageView view = to_view(frame);
            return to_array(without_gil([&] {
              return table ? self.table().mask(view, order(bgr)) : self.mask(view, order(bgr));
            }));
          },
          "frame"_a, "bgr"_a, "table"_a)
      .def(
          "find",
          [](const FlameDetector& self, const Pixels& frame, std::optional<float> threshold,
             bool bgr) {
            const ImageView view = to_view(frame);
            return to_python(without_gil([&] { return self.find(view, threshold, order(bgr)); }));
          },
          "frame"_a, "threshold"_a, "bgr"_a)
      .def_property_readonly("colours", &FlameDetector::colours)
      .def_property_readonly("has_context", &FlameDetector::has_context);
}

}  // namespace firesight::python
