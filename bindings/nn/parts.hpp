/// The parts of the module _nn.
#pragma once

#include "convert.hpp"
#include "firesight/nn/device.hpp"

namespace firesight::python {

/// A DLPack capsule. Python's own name for the type is newer than Python 3.11.
using Capsule = Typed<py::capsule, "object">;

using FetchWeights = Typed<py::function, "collections.abc.Callable[[str], str | os.PathLike]">;

/// For TrainOptions::fetch_weights. The function must outlive the result.
inline auto to_fetcher(py::handle fetch) {
  return [fetch](const std::string& name) {
    const AcquiredGil gil;
    return call_python(fetch, py::make_tuple(name)).cast<Path>();
  };
}

inline Capsule to_capsule(DLManagedTensor* tensor) { return py::capsule(tensor, "dltensor"); }

inline DLManagedTensor* take_tensor(Capsule& capsule) {
  if (capsule.name() == nullptr || capsule.name() != std::string_view("dltensor"))
    throw UsageError("not a fresh DLPack capsule");
  auto* tensor = capsule.get_pointer<DLManagedTensor>();
  capsule.set_name("used_dltensor");
  return tensor;
}

void bind_model(py::module_& m);
void bind_device(py::module_& m);
void bind_flame_tensors(py::module_& m);
void bind_training(py::module_& m);
void bind_benchmark(py::module_& m);

}  // namespace firesight::python
