#include "nn/conv.hpp"

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace firesight {

Activation Conv::operator()(const Activation& x, const Activation* residual) const {
  Activation y = kernel ? kernel(x, residual) : plain_kernel(spec, folded())(x, residual);
  if (observed != nullptr) {
    observed->low = std::min(observed->low, y.values.amin().item<float>());
    observed->high = std::max(observed->high, y.values.amax().item<float>());
  }
  return y;
}

// Folding costs a pass over the weights instead of one over the activations, so training does it
// too, at every step.
Folded Conv::folded() const {
  if (spec.norm.empty()) return {weight, bias};
  const at::Tensor gain = norm_weight * (norm_variance + norm_eps).rsqrt();
  return {weight * gain.view({-1, 1, 1, 1}), bias - norm_mean * gain};
}

Kernel plain_kernel(const ConvSpec& spec, Folded folded) {
  return [spec, folded = std::move(folded)](const Activation& x, const Activation* residual) {
    const at::ScalarType type = x.values.scalar_type();
    // Along a side of one cell a stride changes nothing, but makes oneDNN's bf16 gradients garbage.
    const std::array stride{std::min(spec.stride, x.height()), std::min(spec.stride, x.width())};
    at::Tensor y = at::conv2d(x.values, folded.weight.to(type), folded.bias.to(type), stride,
                              {spec.kernel / 2, spec.kernel / 2});
    if (residual != nullptr) y.add_(residual->values);
    return Activation{spec.relu ? y.relu_() : y};
  };
}

const Conv* Layers::add(const std::string& name, ConvSpec spec) {
  Conv& conv = convs_.emplace_back();
  const auto fan_in = static_cast<double>(spec.in * spec.kernel * spec.kernel);
  conv.name = name;
  conv.weight = tensor(name + ".weight", {spec.out, spec.in, spec.kernel, spec.kernel}, 0,
                       spec.init_gain / std::sqrt(fan_in));
  conv.bias = tensor((spec.norm.empty() ? name : spec.norm) + ".bias", {spec.out}, spec.init_bias);
  if (!spec.norm.empty()) {
    conv.norm_weight = tensor(spec.norm + ".weight", {spec.out}, 1);
    conv.norm_mean = tensor(spec.norm + ".running_mean", {spec.out}, 0);
    conv.norm_variance = tensor(spec.norm + ".running_var", {spec.out}, 1);
    conv.norm_eps = norm_eps_;
  }
  if (given_.contains(name + ".range")) {
    const at::Tensor range = tensor(name + ".range", {2}, 0);
    conv.range = Range{range[0].item<float>(), range[1].item<float>()};
  }
  conv.spec = std::move(spec);
  return &conv;
}

at::Tensor Layers::tensor(const std::string& name, at::IntArrayRef shape, double mean,
                          double deviation) {
  const auto found = given_.find(name);
  if (found == given_.end()) {
    if (!generator_) fail("the tensor {} is missing", name);
    return used_[name] = at::empty(shape, at::kFloat).normal_(mean, deviation, generator_);
  }
  if (found->second.sizes() != shape) {
    fail("the tensor {} is {}, but the architecture needs {}", name,
         fmt::join(found->second.sizes().vec(), " x "), fmt::join(shape.vec(), " x "));
  }
  return used_[name] = found->second;
}

}  // namespace firesight
