#include "firesight/base/language_model.hpp"
#include "scene/parts.hpp"

PYBIND11_MODULE(_scene, m) {
  using firesight::LanguageModel;
  pybind11::module_::import("firesight._core");
  pybind11::class_<LanguageModel>(m, "LanguageModel")
      .def_readonly("name", &LanguageModel::name)
      .def_readonly("settings", &LanguageModel::settings)
      .def("__repr__", [](const LanguageModel& self) {
        return pybind11::str("LanguageModel({!r}, {})").format(self.name, self.settings);
      });
  firesight::python::bind_choice(m);
  firesight::python::bind_question(m);
  firesight::python::bind_evaluate(m);
  firesight::python::bind_generate(m);
  firesight::python::bind_verify(m);
  firesight::python::bind_conversations(m);
  firesight::python::bind_probe(m);
}
