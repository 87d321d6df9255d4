#include "firesight/nn/device.hpp"

#include "firesight/model.hpp"
#include "nn/parts.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<DeviceChoice> =
    Record("firesight._nn.DeviceChoice", Shape::kTuple,
           "A device, and why each better one was passed over.", FIELD(device), FIELD(fallbacks));

void bind_device(py::module_& m) {
  bind_record<DeviceChoice>(m);
  m.def(
      "load_detector",
      [](const Model& model, const std::string& device, const std::string& precision, int threads,
         std::optional<float> nms) {
        return without_gil([&] { return load_detector(model, {device, precision, threads, nms}); });
      },
      "model"_a, "device"_a, "precision"_a, "threads"_a, "nms"_a);
  m.def(
      "detect_frames",
      [](const Detector& detector, Capsule frames, std::optional<float> threshold, int tile) {
        DLManagedTensor* tensor = take_tensor(frames);
        const DetectOptions options{
            .threshold = threshold, .tile = tile, .progress = to_progress()};
        return to_python(without_gil([&] { return detect_frames(detector, tensor, options); }));
      },
      "detector"_a, "frames"_a, "threshold"_a, "tile"_a);
  m.def("fallbacks", &fallbacks, "detector"_a);
  m.def(
      "resolve_device",
      [](const std::string& name) {
        return to_python(without_gil([&] { return resolve_device(name); }));
      },
      "name"_a);
  m.attr("NEMO_NMS_IOU") = kNemoNmsIou;
}

}  // namespace firesight::python
