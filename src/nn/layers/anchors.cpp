#include "nn/layers/anchors.hpp"

#include <cmath>

#include "nn/layers/network.hpp"

namespace firesight {
namespace {

at::Tensor area(const at::Tensor& sides) { return sides.select(-1, 0) * sides.select(-1, 1); }

/// The areas of the intersection and of the union.
std::pair<at::Tensor, at::Tensor> overlap(const at::Tensor& a, const at::Tensor& b) {
  const at::Tensor shared =
      area((at::minimum(bottom_right(a), bottom_right(b)) - at::maximum(top_left(a), top_left(b)))
               .clamp_min(0));
  return {shared, area(sizes(a)) + area(sizes(b)) - shared};
}

/// Each size in three aspect ratios, rounded and ordered as torchvision does.
std::vector<Box> shapes_of(const std::vector<double>& sides) {
  std::vector<Box> shapes;
  for (const float ratio : {0.5F, 1.F, 2.F}) {
    for (const double side : sides) {
      const auto size = static_cast<float>(std::floor(side));
      const float x = std::nearbyint(size / std::sqrt(ratio) / 2);
      const float y = std::nearbyint(size * std::sqrt(ratio) / 2);
      shapes.push_back({-x, -y, x, y});
    }
  }
  return shapes;
}

}  // namespace

AnchorGrid AnchorGrid::standard(int level, int64_t rows, int64_t columns, Size canvas) {
  const double side = 4 << level;
  return {shapes_of({side, side * std::exp2(1.0 / 3), side * std::exp2(2.0 / 3)}), rows, columns,
          canvas.width / columns, canvas.height / rows};
}

AnchorGrid AnchorGrid::proposing(int level, int64_t rows, int64_t columns, Size canvas) {
  return {shapes_of({std::ldexp(8, level)}), rows, columns, canvas.width / columns,
          canvas.height / rows};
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

std::vector<Box> to_boxes(const at::Tensor& boxes) {
  const at::Tensor flat = boxes.detach().cpu().contiguous();
  const auto* first = static_cast<const Box*>(flat.const_data_ptr());
  return {first, first + flat.numel() / 4};
}

std::vector<Candidate> candidates(const at::Tensor& logits, float floor, int64_t limit) {
  at::Tensor flat = logits.detach().flatten();
  at::Tensor positions;
  if (!flat.is_cpu()) {  // few enough to bring over; NaN sorts first
    std::tie(flat, positions) = flat.topk(std::min(limit, flat.numel()));
    positions = positions.cpu();
  }
  flat = flat.cpu().contiguous();
  const std::span values(flat.const_data_ptr<float>(), flat.numel());
  const int64_t* places = positions.defined() ? positions.const_data_ptr<int64_t>() : nullptr;
  std::vector<Candidate> found;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] < floor) continue;
    check_score(values[i]);
    found.push_back({values[i], places != nullptr ? places[i] : i});
  }
  if (std::ssize(found) > limit) {
    std::ranges::partial_sort(found, found.begin() + limit, std::greater{});
    found.resize(limit);
  }
  return found;
}

at::Tensor BoxCoder::encode(const at::Tensor& boxes, const at::Tensor& anchors) const {
  const at::Tensor unit = sizes(anchors);
  return at::cat({(centres(boxes) - centres(anchors)) / unit * centre_weight,
                  (sizes(boxes) / unit).log() * size_weight},
                 -1);
}

at::Tensor BoxCoder::decode(const at::Tensor& deltas, const at::Tensor& anchors) const {
  const double max_growth = std::log(1000.0 / 16);  // keeps exp finite
  const at::Tensor unit = sizes(anchors);
  const at::Tensor centre = centres(anchors) + deltas.narrow(-1, 0, 2) / centre_weight * unit;
  const at::Tensor half =
      (deltas.narrow(-1, 2, 2) / size_weight).clamp_max(max_growth).exp() * unit / 2;
  return at::cat({centre - half, centre + half}, -1);
}

at::Tensor to_centre_form(const at::Tensor& boxes) {
  return at::cat({centres(boxes), sizes(boxes)}, -1);
}

at::Tensor to_corners(const at::Tensor& centre_form) {
  const at::Tensor centre = centre_form.narrow(-1, 0, 2);
  const at::Tensor half = centre_form.narrow(-1, 2, 2) / 2;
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
