#include "nn/kernels/conv.hpp"

#include "nn/kernels/onednn.hpp"

namespace firesight {
namespace {

/// Plain LibTorch operators, for any device and for autograd. Computes in the type of its input.
Kernel plain_kernel(const ConvSpec& spec, Folded folded) {
  return [spec, folded = std::move(folded)](const Activation& x, const Activation* residual) {
    const at::Tensor weight = folded.weight.to(x.values.scalar_type());
    const at::Tensor bias = folded.bias.to(x.values.scalar_type());
    at::Tensor y;
    if (spec.linear) {
      y = at::linear(x.values, weight, bias);
    } else {
      // Along a side of one cell a stride changes nothing, but makes oneDNN's bf16 gradients
      // garbage.
      const std::array stride{std::min(spec.stride, x.height()), std::min(spec.stride, x.width())};
      y = at::conv2d(x.values, weight, bias, stride, {spec.padding(), spec.padding()},
                     {spec.dilation, spec.dilation});
    }
    if (residual != nullptr) y.add_(residual->values);
    return Activation{spec.relu ? y.relu_() : y};
  };
}

/// A 1 x 1 convolution as a linear layer: rows are the cells of a channels-last map.
Kernel over_rows(Kernel convolution) {
  return [convolution = std::move(convolution)](const Activation& x, const Activation*) {
    std::vector<int64_t> shape = x.values.sizes().vec();
    const at::Tensor map = x.values.contiguous().view({1, 1, -1, shape.back()});
    const Activation y = convolution(x.with(map.permute({0, 3, 1, 2})), nullptr);
    shape.back() = -1;
    return y.with(y.values.permute({0, 2, 3, 1}).reshape(shape));
  };
}

}  // namespace

Activation Conv::operator()(const Activation& x, const Activation* residual) const {
  Activation y = kernel ? kernel(x, residual) : plain_kernel(spec, folded())(x, residual);
  if (observer) observer(y);
  return y;
}

// Folding costs a pass over the weights instead of one over the activations, so training does it
// too, at every step.
Folded Conv::folded() const {
  if (spec.norm.empty()) return {weight, bias};
  const at::Tensor gain = norm_weight * (norm_variance + norm_eps).rsqrt();
  return {weight * gain.view({-1, 1, 1, 1}), bias - norm_mean * gain};
}

void Conv::freeze(at::ScalarType type, bool int8) {
  if (spec.tolerates == Tolerates::kFloat) type = at::kFloat;
  int8 = int8 && spec.tolerates == Tolerates::kInt8;
  Folded own = folded();
  if (!int8) own = {own.weight.to(type), own.bias.to(type)};
  if (!int8 && !(weight.is_cpu() && onednn::has_float(type))) {
    if (!spec.linear) own.weight = own.weight.contiguous(at::MemoryFormat::ChannelsLast);
    kernel = plain_kernel(spec, own);
    return;
  }
  if (spec.linear) own.weight = own.weight.reshape({spec.out, spec.in, 1, 1});
  kernel = int8 ? onednn::int8_kernel(spec, own, range) : onednn::float_kernel(spec, own);
  if (spec.linear) kernel = over_rows(std::move(kernel));
}

}  // namespace firesight
