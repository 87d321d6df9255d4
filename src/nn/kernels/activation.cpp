#include "nn/kernels/activation.hpp"

#include <vector>

#include "base/fail.hpp"

namespace firesight {
namespace {

void maximum(const uint8_t* a, const uint8_t* b, const uint8_t* c, int64_t count,
             uint8_t* __restrict out) {
  for (int64_t i = 0; i < count; ++i) out[i] = std::max(std::max(a[i], b[i]), c[i]);
}

/// ATen refuses channels-last uint8 maps of more than 255 cells, so this one is ours.
at::Tensor max_pool_bytes(const at::Tensor& x) {
  const int64_t channels = x.size(1);
  const int64_t height = x.size(2);
  const int64_t width = x.size(3);
  const int64_t rows = (height + 1) / 2;
  const int64_t columns = (width + 1) / 2;
  const int64_t line = width * channels;
  at::Tensor out =
      at::empty({x.size(0), channels, rows, columns}, x.options(), at::MemoryFormat::ChannelsLast);
  const auto* source = x.const_data_ptr<uint8_t>();
  auto* target = out.mutable_data_ptr<uint8_t>();
  at::parallel_for(0, x.size(0) * rows, 1, [&](int64_t begin, int64_t end) {
    std::vector<uint8_t> tallest(line);
    for (int64_t row = begin; row < end; ++row) {
      const int64_t y = 2 * (row % rows);
      const uint8_t* middle = source + (row / rows * height + y) * line;
      maximum(y > 0 ? middle - line : middle, middle, y + 1 < height ? middle + line : middle, line,
              tallest.data());
      for (int64_t i = 0; i < width; i += 2) {
        const uint8_t* cell = tallest.data() + i * channels;
        maximum(i > 0 ? cell - channels : cell, cell, i + 1 < width ? cell + channels : cell,
                channels, target + (row * columns + i / 2) * channels);
      }
    }
  });
  return out;
}

}  // namespace

at::Tensor Activation::floats() const {
  return quantised() ? values.to(at::kFloat).sub_(zero_point).mul_(scale) : values.to(at::kFloat);
}

Activation relu(const Activation& x) { return x.with(x.values.clamp_min(x.zero_point)); }

Activation max_pool(const Activation& x) {
  if (x.quantised()) {
    return x.with(max_pool_bytes(x.values.contiguous(at::MemoryFormat::ChannelsLast)));
  }
  return x.with(at::max_pool2d(x.values, 3, 2, 1));
}

Activation subsample(const Activation& x) {
  return x.with(
      x.values.slice(2, 0, {}, 2).slice(3, 0, {}, 2).contiguous(at::MemoryFormat::ChannelsLast));
}

at::Tensor per_anchor(const Activation& x, int64_t numbers) {
  return x.values.permute({0, 2, 3, 1}).reshape({x.values.size(0), -1, numbers}).to(at::kFloat);
}

Activation upsample(const Activation& x, const Activation& like) {
  return x.with(at::upsample_nearest2d(x.values, {like.height(), like.width()})
                    .contiguous(at::MemoryFormat::ChannelsLast));
}

void check_score(float score) {
  if (std::isnan(score)) fail("the model gave a value that is not a number");
}

}  // namespace firesight
