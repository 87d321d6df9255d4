#include "nn/layers/layers.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"

namespace firesight {

const Conv* Layers::add(const std::string& name, ConvSpec spec) {
  Conv& conv = convs_.emplace_back();
  const auto fan_in = static_cast<double>(spec.in * spec.kernel * spec.kernel);
  std::vector shape{spec.out, spec.in, spec.kernel, spec.kernel};
  if (spec.linear) shape.resize(2);
  const std::string bias = (spec.norm.empty() ? name : spec.norm) + ".bias";
  conv.name = name;
  conv.weight = tensor(name + ".weight", shape, 0, spec.init_gain / std::sqrt(fan_in));
  conv.bias = tensor(bias, {spec.out}, spec.init_bias);
  trainables_.push_back({name + ".weight", spec.stage, /*decays=*/true});
  trainables_.push_back({bias, spec.stage, /*decays=*/false, !spec.norm.empty()});
  if (!spec.norm.empty()) {
    conv.norm_weight = tensor(spec.norm + ".weight", {spec.out}, 1);
    conv.norm_mean = tensor(spec.norm + ".running_mean", {spec.out}, 0);
    conv.norm_variance = tensor(spec.norm + ".running_var", {spec.out}, 1);
    conv.norm_eps = norm_eps_;
  }
  if (given_.contains(name + ".range")) {
    const at::Tensor range = tensor(name + ".range", {2}, 0).cpu();
    conv.range = Range{range[0].item<float>(), range[1].item<float>()};
  }
  conv.spec = std::move(spec);
  return &conv;
}

const Conv* Layers::add_linear(const std::string& name, ConvSpec spec) {
  spec.kernel = 1;
  spec.linear = true;
  return add(name, std::move(spec));
}

at::Tensor Layers::add_tensor(const std::string& name, at::IntArrayRef shape, double mean,
                              double deviation) {
  trainables_.push_back({name});
  return tensor(name, shape, mean, deviation);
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
