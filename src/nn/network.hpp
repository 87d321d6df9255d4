/// What the trainer and the detector need of any architecture.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "firesight/model.hpp"
#include "nn/conv.hpp"

namespace firesight {

using NamedTensors = std::map<std::string, at::Tensor>;

class Network {
 public:
  explicit Network(Layers layers) : layers_(std::move(layers)) {}
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  /// Scalars whose sum is to be minimised. Activations are computed in `type`.
  [[nodiscard]] virtual NamedTensors losses(std::span<const Example> batch,
                                            at::ScalarType type) const = 0;
  /// Boxes in pixels of `image`, which already has the network's input size.
  [[nodiscard]] virtual Detections predict(const ImageView& image, float threshold) const = 0;
  /// Everything the network computes for an image before any box is chosen.
  [[nodiscard]] virtual NamedTensors outputs(const ImageView& image) const = 0;

  /// Gives each convolution the fastest kernel for its device. The network no longer trains.
  void prepare_for_inference(bool int8);

  Layers& layers() { return layers_; }
  [[nodiscard]] at::Device device() const { return layers_.convs().front().weight.device(); }

 protected:
  [[nodiscard]] Activation input(std::span<const ImageView> images,
                                 at::ScalarType type = at::kFloat) const;

 private:
  Layers layers_;
  bool int8_ = false;
};

/// Tensors that `weights` lacks are drawn from `generator`, and are an Error without one.
std::unique_ptr<Network> make_network(const Architecture& architecture, int64_t classes,
                                      Weights weights, std::optional<at::Generator> generator = {});

}  // namespace firesight
