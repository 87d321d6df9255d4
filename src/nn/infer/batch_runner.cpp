#include "nn/infer/batch_runner.hpp"

#include <c10/core/StreamGuard.h>
#include <dlfcn.h>

#include "nn/kernels/input.hpp"

namespace firesight {
namespace {

constexpr int64_t kBatch = 8;
constexpr size_t kMaxRecordings = 8;  // each keeps the memory of all its activations

class RepeatedCalls final : public Graph {
 public:
  void record(std::function<void()> work) override { work_ = std::move(work); }
  void replay() override { work_(); }

 private:
  std::function<void()> work_;
};

/// The plug-in is missing where firesight was built without CUDA's headers.
std::unique_ptr<Graph> make_graph(at::Device device) {
  if (device.is_cuda()) {
    static void* const plugin = dlopen("libfiresight_cuda.so", RTLD_NOW);
    void* const make = plugin != nullptr ? dlsym(plugin, "firesight_new_cuda_graph") : nullptr;
    if (make != nullptr) {
      return std::unique_ptr<Graph>(reinterpret_cast<decltype(&firesight_new_cuda_graph)>(make)());
    }
  }
  return std::make_unique<RepeatedCalls>();
}

}  // namespace

Activations BatchRunner::trunk(const Activation& input) {
  const std::vector<int64_t> shape = input.values.sizes().vec();
  const bool again = std::exchange(last_shape_, shape) == shape;
  if (!recordings_.contains(shape)) {
    if (!again || recordings_.size() == kMaxRecordings) return network_.trunk({input});
    auto made = std::make_unique<Recording>();
    made->input.values = input.values.clone();
    made->graph = make_graph(network_.device());
    made->graph->record([this, own = made.get()] { own->outputs = network_.trunk({own->input}); });
    recordings_[shape] = std::move(made);
  }
  Recording& recording = *recordings_.at(shape);
  recording.input.values.copy_(input.values);
  recording.graph->replay();
  return recording.outputs;
}

std::vector<Detections> BatchRunner::run(const at::Tensor& frames, float threshold,
                                         const ProgressCallback& progress) {
  const at::Device device = network_.device();
  const c10::StreamGuard stream(c10::Stream(c10::Stream::DEFAULT, device));
  const Size full = frame_size(frames);
  const Size size = network_.architecture().input_size(full);
  std::vector<Detections> results;
  for (const at::Tensor& batch : frames.split(kBatch)) {
    if (progress) progress({"detect", std::ssize(results), frames.size(0), {}});
    const Activation input = float_input({resize(batch.to(device), size)}, network_.canvas(size),
                                         device, network_.type());
    const std::scoped_lock turn(mutex_);
    const Activations all = trunk(input);
    for (int64_t i = 0; i < batch.size(0); ++i) {
      Activations own;
      for (const Activation& part : all) own.push_back(part.with(part.values.narrow(0, i, 1)));
      results.push_back(rescale(network_.boxes(own, size, threshold), size, full));
    }
  }
  return results;
}

}  // namespace firesight
