/// The parts of the module _nn.
#pragma once

#include "convert.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

/// For TrainOptions::fetch_weights. The function must outlive the result.
inline auto to_fetcher(py::handle fetch) {
  return [fetch](const std::string& name) {
    const AcquiredGil gil;
    return call_python(fetch, py::make_tuple(name)).cast<Path>();
  };
}

void bind_training(py::module_& m);
void bind_benchmark(py::module_& m);

}  // namespace firesight::python
