/// What the trainer and the detector need of any architecture.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "firesight/model.hpp"
#include "nn/layers/layers.hpp"

namespace firesight {

using NamedTensors = std::map<std::string, at::Tensor>;
using Activations = std::vector<Activation>;

/// One process's share of a training batch.
struct Batch {
  std::span<const Example> examples;
  at::ScalarType type = at::kFloat;  ///< Of the activations.
  /// One for each example, so that its draws do not depend on the others. Without them there is no
  /// dropout, and a sample takes the first candidates.
  std::vector<at::Generator> generators{};
  /// Sums a count over all processes. Each must call it equally often.
  std::function<double(int64_t)> total = [](int64_t count) { return static_cast<double>(count); };

  [[nodiscard]] std::vector<ImageView> images() const;
};

/// Inference has two halves. `trunk` does the heavy work on a batch, with shapes that follow from
/// its input's and without waiting for the device, so that it can be replayed as a CUDA graph.
/// `boxes` does what depends on the scores.
class Network {
 public:
  Network(Architecture architecture, Layers layers)
      : architecture_(std::move(architecture)), layers_(std::move(layers)) {}
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  /// Scalars whose sum, over the names and over all processes, is to be minimised.
  [[nodiscard]] virtual NamedTensors losses(const Batch& batch) const = 0;
  /// For images of one size. Each result has the batch as its first dimension.
  [[nodiscard]] virtual Activations trunk(const Input& input) const = 0;
  /// From one image's share of the trunk's results, in pixels of the input.
  [[nodiscard]] virtual Detections boxes(const Activations& trunk, Size image,
                                         float threshold) const = 0;
  /// Everything the network computes for an image before any box is chosen.
  [[nodiscard]] virtual NamedTensors outputs(const Input& input, Size image) const = 0;

  /// Gives each layer the fastest kernel for its device. The network no longer trains. With `int8`,
  /// `type` is that of the layers which stay in floating point.
  void prepare_for_inference(at::ScalarType type = at::kFloat, bool int8 = false);

  /// The size that images are padded to.
  [[nodiscard]] Size canvas(std::span<const ImageView> images) const;
  [[nodiscard]] Size canvas(Size image) const;
  /// What `trunk` takes, for an image that already has the network's input size.
  [[nodiscard]] Input input(const ImageView& image,
                            const std::optional<ImageView>& change = {}) const;

  Layers& layers() { return layers_; }
  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] at::Device device() const { return layers_.convs().front().weight.device(); }
  [[nodiscard]] at::ScalarType type() const { return type_; }
  [[nodiscard]] bool int8() const { return int8_; }

 protected:
  [[nodiscard]] Input input(const Batch& batch) const;
  /// Cuts boxes to the image, drops those without area, and suppresses within each class.
  [[nodiscard]] Detections postprocess(Detections found, Size image) const;

 private:
  Architecture architecture_;
  Layers layers_;
  at::ScalarType type_ = at::kFloat;
  bool int8_ = false;
};

at::Tensor sum_of(const NamedTensors& losses);

}  // namespace firesight
