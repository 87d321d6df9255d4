/// The parts of the module _nn.
#pragma once

#include "convert.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

void bind_training(py::module_& m);

}  // namespace firesight::python
