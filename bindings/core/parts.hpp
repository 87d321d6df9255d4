/// The parts of the module _core.
#pragma once

#include "convert.hpp"

namespace firesight::python {

using namespace py::literals;

template <class Number>
using Packed = py::array_t<Number, py::array::c_style | py::array::forcecast>;

void bind_files(py::module_& m);
void bind_own_detector(py::module_& m);
void bind_change(py::module_& m);
void bind_dataset(py::module_& m);
void bind_evaluation(py::module_& m);
void bind_svdd(py::module_& m);
void bind_flame(py::module_& m);

}  // namespace firesight::python
