/// The one layer with weights: a convolution with its batch norm, residual sum and ReLU.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nn/activation.hpp"
#include "nn/weights.hpp"

namespace firesight {

inline constexpr int kHeadStage = 5;

struct ConvSpec {
  int64_t in = 0, out = 0, kernel = 3, stride = 1;  ///< Padding is kernel / 2.
  bool relu = false;
  std::string norm{};      ///< The name of its frozen batch norm. Without one it has a bias.
  int stage = kHeadStage;  ///< 0 for the stem, which reads pixels; 1 to 4 for a ResNet's stages.
  bool last = false;       ///< Its output leaves the network, and so is never quantised.
  double init_gain = 1;    ///< New weights have this deviation over sqrt(fan-in).
  double init_bias = 0;
};

/// A convolution's weight and bias with its batch norm worked in.
struct Folded {
  at::Tensor weight, bias;
};

struct Range {
  float low = 0, high = 0;
};

/// A convolution prepared for inference. The residual may be null, and may be overwritten.
using Kernel = std::function<Activation(const Activation& x, const Activation* residual)>;

struct Conv {
  std::string name;
  ConvSpec spec;
  at::Tensor weight, bias;
  at::Tensor norm_weight, norm_mean, norm_variance;  ///< Undefined without a batch norm.
  double norm_eps = 0;
  std::optional<Range> range;  ///< Of the output, once calibrated.
  Kernel kernel;               ///< Empty while training.
  Range* observed = nullptr;   ///< While calibrating: widened to hold each output.

  /// relu(norm(conv(x)) + residual). The residual must not be used afterwards.
  Activation operator()(const Activation& x, const Activation* residual = nullptr) const;
  [[nodiscard]] Folded folded() const;
};

/// Plain LibTorch operators, for any device and for autograd. Computes in the type of its input.
Kernel plain_kernel(const ConvSpec& spec, Folded folded);

/// A network's convolutions, made from named weights.
class Layers {
 public:
  /// Without a generator, a tensor that `weights` lacks is an Error; with one, it is drawn.
  Layers(Weights weights, double norm_eps, std::optional<at::Generator> generator = {})
      : given_(std::move(weights)), norm_eps_(norm_eps), generator_(std::move(generator)) {}

  /// The layer stays where it is for the life of this object.
  const Conv* add(const std::string& name, ConvSpec spec);

  std::deque<Conv>& convs() { return convs_; }
  [[nodiscard]] const std::deque<Conv>& convs() const { return convs_; }
  /// The tensors that the layers use: not copies.
  [[nodiscard]] const Weights& weights() const { return used_; }

 private:
  at::Tensor tensor(const std::string& name, at::IntArrayRef shape, double mean,
                    double deviation = 0);

  Weights given_, used_;
  double norm_eps_;
  std::optional<at::Generator> generator_;
  std::deque<Conv> convs_;
};

}  // namespace firesight
