/// The parts of the module _scene.
#pragma once

#include "convert.hpp"

namespace firesight::python {

void bind_choice(py::module_& m);
void bind_question(py::module_& m);
void bind_evaluate(py::module_& m);
void bind_generate(py::module_& m);
void bind_verify(py::module_& m);
void bind_conversations(py::module_& m);
void bind_probe(py::module_& m);

}  // namespace firesight::python
