#include "nn/onednn.hpp"

#include <ATen/core/dispatch/Dispatcher.h>

#include <mutex>

#include "nn/input.hpp"

namespace firesight::onednn {
namespace {

using Scalars = c10::List<std::optional<at::Scalar>>;
using Pair = std::vector<int64_t>;
const c10::IValue kNone;

c10::OperatorHandle find(const char* name, const char* overload = "") {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload);
}

c10::IValue call(const c10::OperatorHandle& op, std::vector<c10::IValue> arguments) {
  op.callBoxed(arguments);
  return std::move(arguments.front());
}

struct Geometry {
  Geometry(const ConvSpec& spec, int64_t pad)
      : stride(Pair{spec.stride, spec.stride}),
        padding(Pair{pad, pad}),
        dilation(Pair{1, 1}),
        typical_input(std::vector<int64_t>{1, spec.in, 64, 64}),
        activation(spec.relu ? "relu" : "none") {}

  c10::IValue stride, padding, dilation, typical_input, activation;
  c10::IValue scalars = Scalars();
};

/// The scale and zero point that spread a range over 0 to 255.
Activation grid_for(Range range) {
  const double low = std::min(range.low, 0.F);
  const double scale = std::max((std::max(range.high, 0.F) - low) / 255, 1e-12);
  return {{}, scale, std::lround(-low / scale)};
}

/// Whether a kernel gives the right answer for the largest products, with and without a residual.
template <class MakeKernel>
bool sums_rightly(const MakeKernel& make_kernel, at::ScalarType type) {
  constexpr int64_t kChannels = 64;
  const c10::InferenceMode inference;
  const auto filled = [&](int value) {
    return at::full({1, kChannels, 8, 8}, value, type).contiguous(at::MemoryFormat::ChannelsLast);
  };
  try {
    const Kernel kernel =
        make_kernel(ConvSpec{.in = kChannels, .out = kChannels, .relu = true},
                    Folded{at::full({kChannels, kChannels, 3, 3}, 0.5 / (9 * kChannels)),
                           at::full({kChannels}, 0.5)});
    const auto centre_is = [](const Activation& y, float expected) {
      return std::abs(y.values[0][0][4][4].item<float>() - expected) < 0.01F;
    };
    const Activation residual{filled(20)};
    return centre_is(kernel({filled(255)}, nullptr), 128) &&
           centre_is(kernel({filled(255)}, &residual), 148);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

bool has_float() {
  static const bool works = sums_rightly(float_kernel, at::kFloat);
  return works;
}

bool has_int8() {
#ifdef __x86_64__
  static const bool works =
      sums_rightly([](const ConvSpec& spec,
                      const Folded& folded) { return int8_kernel(spec, folded, {0, 255}); },
                   at::kByte);
  return works;
#else
  return false;  // elsewhere these operators fall back on oneDNN's slow reference code
#endif
}

bool has_bf16() {
#ifdef __x86_64__
  // oneDNN would also emulate it on any AVX-512 CPU, more slowly than fp32.
  return at::hasMKLDNN() && __builtin_cpu_supports("avx512bf16") != 0;
#else
  return false;
#endif
}

Kernel float_kernel(const ConvSpec& spec, const Folded& folded) {
  static const auto pack = find("mkldnn::_reorder_convolution_weight");
  static const auto conv = find("mkldnn::_convolution_pointwise");
  static const auto conv_sum = find("mkldnn::_convolution_pointwise", "binary");
  const Geometry g(spec, spec.kernel / 2);
  const c10::IValue weight =
      call(pack, {folded.weight.contiguous(), g.padding, g.stride, g.dilation, 1, g.typical_input});
  return [g, weight, bias = folded.bias, relu = spec.relu](const Activation& x,
                                                           const Activation* residual) {
    const c10::IValue y = residual == nullptr
                              ? call(conv, {x.values, weight, bias, g.padding, g.stride, g.dilation,
                                            1, g.activation, g.scalars, kNone})
                              : call(conv_sum, {x.values, residual->values, weight, bias, g.padding,
                                                g.stride, g.dilation, 1, "add", kNone,
                                                relu ? g.activation : kNone, g.scalars, kNone});
    return Activation{y.toTensor()};
  };
}

Kernel int8_kernel(const ConvSpec& spec, Folded folded, Range range) {
  static const auto pack = find("onednn::qconv_prepack");
  static const auto conv = find("onednn::qconv2d_pointwise");
  static const auto conv_sum = find("onednn::qconv2d_pointwise", "binary");
  const bool stem = spec.stage == 0;
  // The stem absorbs the normalisation of the pixels. Its bias comes from the rounded weights, so
  // that rounding adds no offset.
  if (stem) folded.weight = folded.weight / pixel_deviation();
  const auto [values, column] = quantise_weight(folded.weight);
  if (stem) folded.bias = folded.bias - (values * column * pixel_mean()).sum({1, 2, 3});

  const Geometry g(spec, stem ? 0 : spec.kernel / 2);
  const at::Tensor scales = column.flatten();
  const Activation out = spec.last ? Activation{} : grid_for(range);
  // The packed layout depends on whether the input has a zero point, which the first call tells.
  // With the wrong one, oneDNN would pack again at every call.
  struct Packed {
    c10::IValue weight;
    std::once_flag once;
  };
  const auto packed = std::make_shared<Packed>(values.contiguous());
  return [g, packed, scales, out, zeros = at::zeros({spec.out}, at::kLong), bias = folded.bias,
          type = spec.last ? c10::IValue(at::kFloat) : kNone](const Activation& x,
                                                              const Activation* residual) {
    c10::IValue& weight = packed->weight;
    std::call_once(packed->once, [&] {
      weight = call(pack, {weight, scales, x.scale, x.zero_point, g.stride, g.padding, g.dilation,
                           1, g.typical_input});
    });
    const c10::IValue y = residual == nullptr
                              ? call(conv, {x.values, x.scale, x.zero_point, weight, scales, zeros,
                                            bias, g.stride, g.padding, g.dilation, 1, out.scale,
                                            out.zero_point, type, g.activation, g.scalars, kNone})
                              : call(conv_sum, {x.values,
                                                x.scale,
                                                x.zero_point,
                                                weight,
                                                scales,
                                                zeros,
                                                residual->values,
                                                bias,
                                                g.stride,
                                                g.padding,
                                                g.dilation,
                                                1,
                                                out.scale,
                                                out.zero_point,
                                                type,
                                                residual->scale,
                                                residual->zero_point,
                                                "sum",
                                                kNone,
                                                g.activation,
                                                g.scalars,
                                                kNone});
    return out.with(y.toTensor());
  };
}

}  // namespace firesight::onednn
