/// The one layer that multiplies by weights: a convolution with its batch norm, residual sum and
/// ReLU. A linear layer is the 1 x 1 case, and so gets the same kernels and calibration.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "nn/kernels/activation.hpp"

namespace firesight {

inline constexpr int kHeadStage = 5;

/// The coarsest numbers that a layer's answers survive.
enum class Tolerates : uint8_t { kInt8, kHalf, kFloat };

struct ConvSpec {
  int64_t in = 0, out = 0, kernel = 3, stride = 1;
  bool relu = false;
  std::string norm{};      ///< The name of its frozen batch norm. Without one it has a bias.
  int stage = kHeadStage;  ///< 0 for the stem, which reads pixels; 1 to 4 for a ResNet's stages.
  bool last = false;       ///< No int8 layer reads its output, which is so never quantised.
  double init_gain = 1;    ///< New weights have this deviation over sqrt(fan-in).
  double init_bias = 0;
  int64_t dilation = 1;
  bool linear = false;  ///< Its weight is out x in, and its input is rows of `in` numbers.
  Tolerates tolerates = Tolerates::kInt8;
  bool ends_bottleneck = false;  ///< It is 1 x 1, and always has a residual and a ReLU.
  bool on_windows = false;  ///< On a part of a map it must give, to the bit, what it does on all.

  [[nodiscard]] int64_t padding() const { return kernel / 2 * dilation; }
};

/// A layer's weight and bias with its batch norm worked in.
struct Folded {
  at::Tensor weight, bias;
};

struct Range {
  float low = 0, high = 0;
};

/// A layer prepared for inference. The residual may be null, and may be overwritten.
using Kernel = std::function<Activation(const Activation& x, const Activation* residual)>;

struct Conv {
  std::string name;
  ConvSpec spec;
  at::Tensor weight, bias;
  at::Tensor norm_weight, norm_mean, norm_variance;  ///< Undefined without a batch norm.
  double norm_eps = 0;
  std::optional<Range> range;                       ///< Of the output, once calibrated.
  Kernel kernel;                                    ///< Empty while its weights are being trained.
  std::function<void(const Activation&)> observer;  ///< If set, it sees each output.

  /// relu(norm(conv(x)) + residual). The residual must not be used afterwards.
  Activation operator()(const Activation& x, const Activation* residual = nullptr) const;
  [[nodiscard]] Folded folded() const;
  /// Fixes the weights, and takes the fastest kernel for their device and for activations of
  /// `type`. With `int8`, it takes that kernel if it tolerates it.
  void freeze(at::ScalarType type, bool int8 = false);
};

}  // namespace firesight
