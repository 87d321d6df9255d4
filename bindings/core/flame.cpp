#include "core/parts.hpp"
#include "firesight/annotation.hpp"
#include "firesight/flame_evaluation.hpp"

namespace firesight::python {
namespace {

Mask to_mask(const Packed<bool>& array) {
  if (array.ndim() != 2) throw UsageError("a mask must be a height x width array");
  check_image_size(array.shape(1), array.shape(0));
  Mask mask({static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))});
  std::memcpy(mask.row(0), array.data(), array.size());
  return mask;
}

Channels order(bool bgr) { return bgr ? Channels::kBgr : Channels::kRgb; }

py::list to_rows(const std::vector<FlameScore>& scores) {
  py::list rows;
  for (const auto& [tp, fp, iou, area, seconds] : scores)
    rows.append(py::make_tuple(tp, fp, iou, area, seconds));
  return rows;
}

void bind_flame_detector(py::module_& m) {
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
      .def_static("fit_pixels",
                  [](const Packed<uint8_t>& rgb, const FlameOptions& options) {
                    if (rgb.ndim() != 2) throw UsageError("pixels must be an N x 3 array");
                    const auto points =
                        Points<uint8_t>::row_major(rgb.data(), rgb.shape(0), rgb.shape(1));
                    return without_gil([&] { return FlameDetector::fit(points, options); });
                  })
      .def_static(
          "fit_frame",
          [](const py::array& frame, const Packed<bool>& flame, const FlameOptions& options) {
            const ImageView view = to_view(frame);
            const Mask mask = to_mask(flame);
            return without_gil([&] { return FlameDetector::fit(view, mask, options); });
          })
      .def_static("load", &FlameDetector::load, ReleaseGil())
      .def_static("is_stored_at", &FlameDetector::is_stored_at)
      .def_static("from_bytes",
                  [](std::string_view bytes) {
                    return FlameDetector::from_file(TensorFile::parse(bytes, "the pickle"));
                  })
      .def("to_bytes",
           [](const FlameDetector& self) { return py::bytes(self.to_file().serialise()); })
      .def("save", &FlameDetector::save)
      .def("mask",
           [](const FlameDetector& self, const py::array& frame, bool bgr, bool table) {
             const ImageView view = to_view(frame);
             return to_array(without_gil([&] {
               return table ? self.table().mask(view, order(bgr)) : self.mask(view, order(bgr));
             }));
           })
      .def("find",
           [](const FlameDetector& self, const py::array& frame, std::optional<float> threshold,
              bool bgr) {
             const ImageView view = to_view(frame);
             const FlameResult found =
                 without_gil([&] { return self.find(view, threshold, order(bgr)); });
             return py::make_tuple(to_array(found.mask), to_arrays(found.regions),
                                   found.mask.area_ratio());
           })
      .def_property_readonly("colours", &FlameDetector::colours)
      .def_property_readonly("has_context", &FlameDetector::has_context);
}

void bind_masks(py::module_& m) {
  m.def("mask_from_picture",
        [](const py::array& picture) { return to_array(Mask::from_picture(to_view(picture))); });
  m.def("tint", [](const py::array& picture, const Packed<bool>& mask) {
    Image copy(to_view(picture));
    tint(copy, to_mask(mask));
    return to_array(copy);
  });
  py::class_<Scribbles>(m, "Scribbles")
      .def(py::init([](const py::array& frame) { return Scribbles(to_view(frame)); }),
           py::keep_alive<1, 2>())
      .def("add_box", [](Scribbles& self, const std::array<float, 4>& box,
                         bool flame) { self.add_box({box[0], box[1], box[2], box[3]}, flame); })
      .def("add_stroke", &Scribbles::add_stroke)
      .def("add_picture",
           [](Scribbles& self, const py::array& picture) { self.add_picture(to_view(picture)); })
      .def_property_readonly("flame", [](const Scribbles& self) { return to_array(self.flame()); })
      .def("label", [](const Scribbles& self) { return to_array(self.label()); });
}

}  // namespace

void bind_flame(py::module_& m) {
  bind_flame_detector(m);
  bind_masks(m);
  py::class_<FlameReport>(m, "FlameReport")
      .def_property_readonly("methods",
                             [](const FlameReport& self) {
                               py::dict methods;
                               for (const auto& [name, frames, mean] : self.methods)
                                 methods[py::str(name)] =
                                     py::make_tuple(to_rows(frames), to_rows({mean})[0]);
                               return methods;
                             })
      .def_property_readonly("first",
                             [](const FlameReport& self) {
                               return py::make_tuple(to_array(self.first.image),
                                                     to_array(self.first.flame));
                             })
      .def_readonly("true_area", &FlameReport::true_area)
      .def_readonly("fps", &FlameReport::fps);
}

}  // namespace firesight::python
