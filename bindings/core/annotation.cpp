#include "firesight/annotation.hpp"

#include "core/parts.hpp"

namespace firesight::python {

void bind_annotation(py::module_& m) {
  py::class_<Scribbles>(m, "Scribbles")
      .def(py::init([](const Pixels& frame) { return Scribbles(to_view(frame)); }),
           py::keep_alive<1, 2>(), "frame"_a)
      .def(
          "add_box",
          [](Scribbles& self, const std::array<float, 4>& box, bool flame) {
            self.add_box({box[0], box[1], box[2], box[3]}, flame);
          },
          "box"_a, "flame"_a)
      .def("add_stroke", &Scribbles::add_stroke, "points"_a, "flame"_a, "radius"_a)
      .def(
          "add_picture",
          [](Scribbles& self, const Pixels& picture) { self.add_picture(to_view(picture)); },
          "picture"_a)
      .def_property_readonly("flame", [](const Scribbles& self) { return to_array(self.flame()); })
      .def("label", [](const Scribbles& self) { return to_array(self.label()); });
}

}  // namespace firesight::python
