#include "nn/parts.hpp"

PYBIND11_MODULE(_nn, m) {
  pybind11::module_::import("firesight._core");
  firesight::python::bind_model(m);
  firesight::python::bind_device(m);
  firesight::python::bind_flame_tensors(m);
  firesight::python::bind_training(m);
  firesight::python::bind_benchmark(m);
}
