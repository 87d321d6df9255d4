#include "firesight/nn/flame_tensors.hpp"

#include "firesight/flame.hpp"
#include "nn/parts.hpp"

namespace firesight::python {

/// The capsules that these give must be handed to a DLPack consumer, or they leak.
void bind_flame_tensors(py::module_& m) {
  m.def(
      "decision",
      [](const KernelSum& sum, Capsule points) {
        DLManagedTensor* tensor = take_tensor(points);
        return to_capsule(without_gil([&] { return decision(sum, tensor); }));
      },
      "sum"_a, "points"_a);
  py::class_<DeviceTable>(m, "DeviceTable")
      .def(py::init([](const FlameDetector& flame) {
             return std::make_unique<DeviceTable>(flame.table());
           }),
           "flame"_a)
      .def(
          "mask",
          [](const DeviceTable& self, Capsule pixels, bool bgr) {
            DLManagedTensor* tensor = take_tensor(pixels);
            return to_capsule(without_gil(
                [&] { return self.mask(tensor, bgr ? Channels::kBgr : Channels::kRgb); }));
          },
          "pixels"_a, "bgr"_a);
}

}  // namespace firesight::python
