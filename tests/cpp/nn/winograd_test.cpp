#include "nn/kernels/winograd.hpp"

// Both libraries define this name.
#undef CHECK
#include <doctest/doctest.h>

namespace firesight {
namespace {

at::Tensor real(const Activation& x) { return (x.values.to(at::kDouble) - x.zero_point) * x.scale; }

at::Tensor expected(const Folded& layer, const Activation& x) {
  return at::conv2d(real(x), layer.weight.to(at::kDouble), layer.bias.to(at::kDouble), 1, 1);
}

double error(const at::Tensor& found, const at::Tensor& wanted) {
  return ((found - wanted).abs().max() / wanted.abs().max()).item<double>();
}

const bool kUnsuited = !winograd_kernel({16, 16}, {at::ones({16, 16, 3, 3}), at::ones({16})}, {});

TEST_CASE("Winograd's kernel equals LibTorch's convolution" * doctest::skip(kUnsuited)) {
  const auto generator = at::make_generator<at::CPUGeneratorImpl>(1);
  const auto below = [&](int64_t end) { return at::randint(end, {}, generator).item<int64_t>(); };
  for (int trial = 0; trial < 40; ++trial) {
    const ConvSpec spec{.in = 16 << below(4), .out = 16 * (1 + below(3)), .relu = below(2) == 0};
    const Folded layer{at::randn({spec.out, spec.in, 3, 3}, generator) / std::sqrt(spec.in),
                       at::randn({spec.out}, generator)};
    std::vector shape{1 + below(2), spec.in, 1 + below(30), 1 + below(30)};
    const Activation x{at::randint(256, shape, generator, at::kByte), 0.01, below(256)};
    shape[1] = spec.out;
    const Activation residual{at::randint(256, shape, generator, at::kByte), 0.05, below(256)};
    const bool adds = trial % 2 == 0;
    at::Tensor wanted = expected(layer, x) + (adds ? 1 : 0) * real(residual);
    if (spec.relu) wanted.relu_();
    const Activation* added = adds ? &residual : nullptr;
    CHECK(error(winograd_kernel(spec, layer, {})(x, added).values, wanted) < 0.01);

    const Activation grid{{}, 0.1, below(256)};
    const at::Tensor steps = (wanted / grid.scale + grid.zero_point).clamp(0, 255);
    const at::Tensor bytes = winograd_kernel(spec, layer, grid)(x, added).values;
    CHECK((bytes - steps).abs().max().item<double>() < 1.2);
    CHECK((bytes - steps).abs().mean().item<double>() < 0.3);
  }
}

TEST_CASE("No pattern of bytes overflows Winograd's sums" * doctest::skip(kUnsuited)) {
  const ConvSpec spec{.in = 512, .out = 16};
  const Folded layer{at::ones({16, 512, 3, 3}), at::zeros({16})};
  const Kernel kernel = winograd_kernel(spec, layer, {});
  // Each transformed value is largest on a product of two patterns of signs. Cells 3 to 8 are a
  // tile's.
  for (int64_t signs = 0; signs < 64; ++signs) {
    const at::Tensor line = (at::full({12}, signs * 8).bitwise_right_shift(at::arange(12)) & 1);
    const at::Tensor square = line.view({-1, 1}).eq(line).to(at::kByte) * 255;
    for (const int64_t zero : {0, 255}) {
      const Activation x{square.expand({1, 512, 12, 12}), 1, zero};
      const at::Tensor gap = kernel(x, nullptr).values - expected(layer, x);
      CHECK(gap.abs().max().item<double>() < 0.02 * 255 * 512 * 9);
    }
  }
}

}  // namespace
}  // namespace firesight
