/// The parts of the module _scene.
#pragma once

#include "convert.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

void bind_scores(py::module_& m);
void bind_authoring(py::module_& m);
void bind_probe(py::module_& m);

}  // namespace firesight::python
