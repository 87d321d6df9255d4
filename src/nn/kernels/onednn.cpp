#include "nn/kernels/onednn.hpp"

#include <ATen/Version.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <malloc.h>

#include <map>
#include <mutex>

#include "nn/kernels/input.hpp"
#include "nn/kernels/weights.hpp"
#include "nn/kernels/winograd.hpp"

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
        dilation(Pair{spec.dilation, spec.dilation}),
        typical_input(std::vector<int64_t>{1, spec.in, 64, 64}),
        activation(spec.relu ? "relu" : "none") {}

  c10::IValue stride, padding, dilation, typical_input, activation;
  c10::IValue scalars = Scalars();
};

/// A floating-point weight in the layout that oneDNN wants for each input. With AVX2 that depends
/// on the shape, and going from one layout to another takes longer than the convolution.
class PackedWeight {
 public:
  PackedWeight(const at::Tensor& weight, Geometry geometry)
      : plain_(weight.contiguous()), g_(std::move(geometry)) {
    if (at::get_cpu_capability() == "AVX2") return;
    only_ = pack(g_.typical_input);
    plain_.reset();
  }

  at::Tensor operator()(const at::Tensor& input) {
    if (only_.defined()) return only_;
    static const auto describe = find("mkldnn::_get_mkldnn_serialized_md");
    const std::lock_guard lock(mutex_);
    at::Tensor& known = by_job_[{input.sizes().vec(), at::get_num_threads()}];
    if (!known.defined()) {
      known = pack(input.sizes().vec());
      const at::Tensor bytes = call(describe, {known}).toTensor();
      const std::string layout(static_cast<const char*>(bytes.const_data_ptr()), bytes.nbytes());
      const auto [first, is_new] = by_layout_.try_emplace(layout, known);
      known = first->second;
#ifdef __GLIBC__
      // Its malloc seldom reuses an aligned block, so each shape would cost the model's size.
      if (!is_new && plain_.nbytes() > 1 << 18) malloc_trim(0);
#endif
    }
    return known;
  }

 private:
  [[nodiscard]] at::Tensor pack(const c10::IValue& shape) const {
    static const auto reorder = find("mkldnn::_reorder_convolution_weight");
    return call(reorder, {plain_, g_.padding, g_.stride, g_.dilation, 1, shape}).toTensor();
  }

  at::Tensor plain_, only_;
  Geometry g_;
  std::mutex mutex_;
  std::map<std::pair<std::vector<int64_t>, int>, at::Tensor> by_job_;
  std::map<std::string, at::Tensor> by_layout_;
};

/// The scale and zero point that spread a range over 0 to 255.
Activation grid_for(Range range) {
  const double low = std::min(range.low, 0.F);
  const double scale = std::max((std::max(range.high, 0.F) - low) / 255, 1e-12);
  return {{}, scale, std::lround(-low / scale)};
}

// LibTorch would take four passes, and converts to bytes one value at a time.
Activation quantise(const Activation& x) {
  if (x.quantised()) return x;
  const at::Tensor cells = x.values.permute({0, 2, 3, 1}).to(at::kFloat).contiguous();
  const auto [low, high] = cells.aminmax();
  check_score(low.item<float>());
  const Activation grid = grid_for({low.item<float>(), high.item<float>()});
  const at::Tensor bytes = at::empty(cells.sizes(), at::kByte);
  at::parallel_for(0, cells.numel(), 1 << 15, [&](int64_t begin, int64_t end) {
    const auto gain = static_cast<float>(1 / grid.scale);
    const float offset = static_cast<float>(grid.zero_point) + 0.5F;
    const auto* from = cells.const_data_ptr<float>();
    auto* __restrict to = bytes.mutable_data_ptr<uint8_t>();
    for (int64_t i = begin; i < end; ++i) {
      to[i] = static_cast<uint8_t>(std::min(static_cast<int>(from[i] * gain + offset), 255));
    }
  });
  return grid.with(bytes.permute({0, 3, 1, 2}));
}

/// The 1 x 1 convolution that ends a bottleneck block, as a matrix product. That adds into the
/// residual in place, where the convolution operator also copies it.
Kernel int8_block_end(int limit, const ConvSpec& spec, const Folded& folded,
                      const Activation& grid) {
  static const auto pack = find("onednn::qlinear_prepack");
  static const auto product_sum = find("onednn::qlinear_pointwise", "binary");
  const auto [values, column] = quantise_weight(folded.weight, limit);
  return [weight = call(pack, {values.flatten(1).contiguous(), Pair{4096, spec.in}}),
          scales = column.flatten(), out = grid, zeros = at::zeros({spec.out}, at::kLong),
          bias = folded.bias](const Activation& x, const Activation* residual) {
    const auto rows = [](const at::Tensor& map) {
      return map.permute({0, 2, 3, 1}).view({-1, map.size(1)});
    };
    const at::Tensor y =
        call(product_sum,
             {rows(x.values), x.scale, x.zero_point, weight, scales, zeros, rows(residual->values),
              bias, out.scale, out.zero_point, kNone, residual->scale, residual->zero_point, "sum",
              1.0, "relu", Scalars(), ""})
            .toTensor();
    return out.with(y.view({-1, x.height(), x.width(), y.size(1)}).permute({0, 3, 1, 2}));
  };
}

/// oneDNN's, with weights of at most `limit`. The output is on `grid`, or fp32 without one.
Kernel int8_within(int limit, const ConvSpec& spec, Folded folded,
                   const std::optional<Activation>& grid) {
  if (spec.ends_bottleneck) return int8_block_end(limit, spec, folded, grid.value());
  static const auto pack = find("onednn::qconv_prepack");
  static const auto conv = find("onednn::qconv2d_pointwise");
  static const auto conv_sum = find("onednn::qconv2d_pointwise", "binary");
  const bool stem = spec.stage == 0;
  // The stem absorbs the normalisation of the pixels. Its bias comes from the rounded weights, so
  // that rounding adds no offset.
  if (stem) folded.weight = folded.weight / pixel_deviation();
  const auto [values, column] = quantise_weight(folded.weight, limit);
  if (stem) folded.bias = folded.bias - (values * column * pixel_mean()).sum({1, 2, 3});

  const Geometry g(spec, stem ? 0 : spec.padding());
  const at::Tensor scales = column.flatten();
  const Activation out = grid.value_or(Activation{});
  // The packed layout depends on whether the input has a zero point, which the first call tells.
  // With the wrong one, oneDNN would pack again at every call.
  struct Packed {
    c10::IValue weight;
    std::once_flag once;
  };
  const auto packed = std::make_shared<Packed>(values.contiguous());
  return [g, packed, scales, out, zeros = at::zeros({spec.out}, at::kLong), bias = folded.bias,
          type = grid ? kNone : c10::IValue(at::kFloat)](const Activation& given,
                                                         const Activation* residual) {
    const Activation x = quantise(given);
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

/// Tries a kernel on the largest products, with and without a residual. Empty if it sums rightly.
template <class MakeKernel>
std::string fault_of(const MakeKernel& make_kernel, at::ScalarType type, int64_t side = 3) {
  constexpr int64_t kChannels = 64;
  const c10::InferenceMode inference;
  const auto filled = [&](int value) {
    return at::full({1, kChannels, 8, 8}, value, type).contiguous(at::MemoryFormat::ChannelsLast);
  };
  try {
    const Kernel kernel =
        make_kernel(ConvSpec{.in = kChannels,
                             .out = kChannels,
                             .kernel = side,
                             .relu = true,
                             .ends_bottleneck = side == 1},
                    Folded{at::full({kChannels, kChannels, side, side},
                                    0.5 / static_cast<double>(side * side * kChannels)),
                           at::full({kChannels}, 0.5)});
    const auto centre_is = [](const Activation& y, float expected) {
      return std::abs(y.values[0][0][4][4].item<float>() - expected) < 0.01F;
    };
    const Activation residual =
        type == at::kByte ? Activation{filled(50), 0.5, 10} : Activation{filled(20)};
    const bool right = (side == 1 || centre_is(kernel({filled(255)}, nullptr), 128)) &&
                       centre_is(kernel({filled(255)}, &residual), 148);
    return right ? "" : "they give a wrong sum";
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    return std::string("they fail with: ").append(cause.substr(0, cause.find('\n')));
  }
}

struct Int8Support {
  /// The largest 8-bit weight that this CPU multiplies exactly, or 0 where int8 is of no use.
  /// Without VNNI two products are summed in 16 bits, which hold 2 x 255 x 64 and little more.
  int weight_limit = 0;
  std::string fault{};
};

const Int8Support& int8_support() {
  static const Int8Support found = [] {
    std::string fault;
#ifdef __x86_64__  // elsewhere these operators fall back on oneDNN's slow reference code
    for (const int limit : {INT8_MAX, 64}) {
      const auto make = [limit](const ConvSpec& spec, const Folded& folded) {
        return int8_within(limit, spec, folded, grid_for({0, 255}));
      };
      fault = fault_of(make, at::kByte);
      if (fault.empty()) fault = fault_of(make, at::kByte, 1);
      if (fault.empty()) return Int8Support{limit};
    }
    fault.insert(0, "this torch's private int8 operators are of no use, as ");
#endif
    return Int8Support{0, fault};
  }();
  return found;
}

}  // namespace

const std::string& float_fault() {
  static const std::string found = [] {
    const std::string fault = fault_of(float_kernel, at::kFloat);
    return fault.empty() ? fault
                         : "this torch's private fused operators are of no use, as " + fault;
  }();
  return found;
}

const std::string& int8_fault() { return int8_support().fault; }

bool has_float(at::ScalarType type) {
  return float_fault().empty() && (type == at::kFloat || (type == at::kBFloat16 && has_bf16()));
}

bool has_int8() { return int8_support().weight_limit > 0; }

bool has_bf16() {
#ifdef __x86_64__
  // oneDNN would also emulate it on any AVX-512 CPU, more slowly than fp32.
  return at::hasMKLDNN() && __builtin_cpu_supports("avx512bf16") != 0;
#else
  return false;
#endif
}

Kernel float_kernel(const ConvSpec& spec, const Folded& folded) {
  static const auto conv = find("mkldnn::_convolution_pointwise");
  static const auto conv_sum = find("mkldnn::_convolution_pointwise", "binary");
  const Geometry g(spec, spec.padding());
  const auto packed = std::make_shared<PackedWeight>(folded.weight, g);
  return [g, packed, bias = folded.bias, relu = spec.relu](const Activation& x,
                                                           const Activation* residual) {
    const at::Tensor weight = (*packed)(x.values);
    const c10::IValue y = residual == nullptr
                              ? call(conv, {x.values, weight, bias, g.padding, g.stride, g.dilation,
                                            1, g.activation, g.scalars, kNone})
                              : call(conv_sum, {x.values, residual->values, weight, bias, g.padding,
                                                g.stride, g.dilation, 1, "add", kNone,
                                                relu ? g.activation : kNone, g.scalars, kNone});
    return Activation{y.toTensor()};
  };
}

Kernel int8_kernel(const ConvSpec& spec, Folded folded, std::optional<Range> range) {
  if (spec.last) range.reset();
  const auto grid = range ? std::optional(grid_for(*range)) : std::nullopt;
  const int limit = int8_support().weight_limit;
  if (Kernel faster = limit < INT8_MAX ? winograd_kernel(spec, folded, grid) : Kernel()) {
    return [faster = std::move(faster)](const Activation& x, const Activation* residual) {
      const Activation added = residual != nullptr ? quantise(*residual) : Activation{};
      return faster(quantise(x), residual != nullptr ? &added : nullptr);
    };
  }
  return int8_within(limit, spec, std::move(folded), grid);
}

}  // namespace firesight::onednn
