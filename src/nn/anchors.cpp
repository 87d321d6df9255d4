#include "nn/anchors.hpp"

#include <cmath>

namespace firesight {
namespace {

at::Tensor sizes(const at::Tensor& boxes) { return bottom_right(boxes) - top_left(boxes); }

at::Tensor area(const at::Tensor& sides) { return sides.select(-1, 0) * sides.select(-1, 1); }

/// The areas of the intersection and of the union.
std::pair<at::Tensor, at::Tensor> overlap(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor shared =
      area((at::minimum(bottom_right(a), bottom_right(b)) - at::maximum(top_left(a), top_left(b)))
               .clamp_min(0));
  return {shared, area(sizes(a)) + area(sizes(b)) - shared};
}

}  // namespace

AnchorGrid AnchorGrid::standard(int level, int64_t rows, int64_t columns, Size canvas) {
  AnchorGrid grid{{}, rows, columns, canvas.width / columns, canvas.height / rows};
  for (const float ratio : {0.5F, 1.F, 2.F}) {
    for (const double octave : {0.0, 1.0 / 3, 2.0 / 3}) {
      const auto size = static_cast<float>(std::floor((4 << level) * std::exp2(octave)));
      const float x = std::nearbyint(size / std::sqrt(ratio) / 2);
      const float y = std::nearbyint(size * std::sqrt(ratio) / 2);
      grid.shapes.push_back({-x, -y, x, y});
    }
  }
  return grid;
}

AnchorGrid AnchorGrid::light(int level, int64_t rows, int64_t columns) {
  const int64_t stride = int64_t{1} << level;
  const float half = 2.5F * static_cast<float>(stride);
  return {{{-half, -half, half, half}}, rows, columns, stride, stride};
}

Box AnchorGrid::at(int64_t index) const {
  const int64_t cell = index / std::ssize(shapes);
  const int64_t row = cell / columns;
  return shapes[index % shapes.size()].shifted(static_cast<float>(cell % columns * step_x),
                                               static_cast<float>(row * step_y));
}

at::Tensor to_tensor(std::span<const Box> boxes) {
  at::Tensor tensor = at::empty({std::ssize(boxes), 4}, at::kFloat);
  std::ranges::copy(boxes, static_cast<Box*>(tensor.data_ptr()));
  return tensor;
}

at::Tensor to_tensor(const std::vector<AnchorGrid>& grids) {
  std::vector<Box> boxes;
  for (const AnchorGrid& grid : grids) {
    for (int64_t i = 0; i < grid.count(); ++i) boxes.push_back(grid.at(i));
  }
  return to_tensor(boxes);
}

at::Tensor BoxCoder::encode(const at::Tensor& boxes, const at::Tensor& anchors) const {
  const at::Tensor unit = sizes(anchors);
  return at::cat({(centres(boxes) - centres(anchors)) / unit, (sizes(boxes) / unit).log()}, -1) *
         weight;
}

at::Tensor BoxCoder::decode(const at::Tensor& deltas, const at::Tensor& anchors) const {
  const double max_growth = std::log(1000.0 / 16);  // keeps exp finite
  const at::Tensor unit = sizes(anchors);
  const at::Tensor plain = deltas / weight;
  const at::Tensor centre = centres(anchors) + plain.narrow(-1, 0, 2) * unit;
  const at::Tensor half = plain.narrow(-1, 2, 2).clamp_max(max_growth).exp() * unit / 2;
  return at::cat({centre - half, centre + half}, -1);
}

at::Tensor box_iou(const at::Tensor& a, const at::Tensor& b) {
  const auto [shared, either] = overlap(a, b);
  return shared / either;
}

at::Tensor generalised_iou(const at::Tensor& a, const at::Tensor& b) {
  const auto [shared, either] = overlap(a, b);
  const at::Tensor hull =
      area(at::maximum(bottom_right(a), bottom_right(b)) - at::minimum(top_left(a), top_left(b)));
  return shared / either - (hull - either) / hull;
}

}  // namespace firesight
