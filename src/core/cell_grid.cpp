#include "core/cell_grid.hpp"

#include <cstring>

namespace firesight {
namespace {

template <int64_t Depth>
std::array<Plane, Depth> means(const uint8_t* data, ptrdiff_t stride, Size size, int side) {
  const auto [width, height] = size;
  std::array<Plane, Depth> planes;
  for (Plane& plane : planes) plane.resize((height + side - 1) / side, (width + side - 1) / side);
  std::vector<uint16_t> columns(Depth * width);
  for (int top = 0; top < height; top += side) {
    const int rows = std::min(side, height - top);
    std::copy_n(data + top * stride, columns.size(), columns.begin());
    for (int y = top + 1; y < top + rows; ++y) {
      uint16_t* __restrict sums = columns.data();
      const uint8_t* row = data + y * stride;
      for (int64_t i = 0; i < Depth * width; ++i) sums[i] += row[i];
    }
    const uint16_t* column = columns.data();
    int64_t cell = int64_t{top / side} * planes[0].cols();
    for (int left = 0; left < width; left += side, ++cell) {
      const int count = std::min(side, width - left);
      std::array<int, Depth> sums{};
      for (const uint16_t* end = column + Depth * count; column != end; column += Depth) {
        for (int c = 0; c < Depth; ++c) sums[c] += column[c];
      }
      const float scale = 1 / static_cast<float>(rows * count);
      for (int c = 0; c < Depth; ++c) planes[c](cell) = static_cast<float>(sums[c]) * scale;
    }
  }
  return planes;
}

/// Fills the pixels where a line through the values is above zero.
void fill_row(const Eigen::ArrayXf& values, int side, std::span<uint8_t> row) {
  const auto width = static_cast<float>(row.size());
  size_t from = 0;
  for (int64_t i = 0; i + 1 < values.size(); ++i) {
    if ((values[i] > 0) == (values[i + 1] > 0)) continue;
    const float crossing = static_cast<float>(i) + 0.5F + values[i] / (values[i] - values[i + 1]);
    const auto to =
        static_cast<size_t>(std::min(crossing * static_cast<float>(side) + 0.5F, width));
    std::memset(row.data() + from, values[i] > 0 ? 1 : 0, std::min(to, row.size()) - from);
    from = std::min(to, row.size());
  }
  std::memset(row.data() + from, values[values.size() - 1] > 0 ? 1 : 0, row.size() - from);
}

}  // namespace

std::array<Plane, 3> cell_means(const ImageView& image, int side) {
  return means<3>(image.data, image.stride, image.size, side);
}

Plane cell_means(const Mask& mask, int side) {
  return means<1>(mask.row(0), mask.size().width, mask.size(), side)[0];
}

// Down the rows a running sum vectorises. Along a row, windows are doubled instead.
Plane box_mean(const Plane& plane, int radius) {
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  const int64_t rows = plane.rows();
  const int64_t columns = plane.cols();
  const int64_t window = 2 * int64_t{radius} + 1;
  const auto inside = [&](int64_t at, int64_t length) {
    return static_cast<float>(std::min(at + radius + 1, length) -
                              std::max<int64_t>(at - radius, 0));
  };
  const Row across = Row::NullaryExpr(columns, [&](int64_t x) { return 1 / inside(x, columns); });
  Row running = Row::Zero(columns + window - 1);
  auto middle = running.segment(radius, columns);
  for (int64_t y = 0; y < std::min<int64_t>(radius, rows); ++y) middle += plane.row(y);
  Plane result(rows, columns);
  Row doubled(running.size());
  for (int64_t y = 0; y < rows; ++y) {
    if (y + radius < rows) middle += plane.row(y + radius);
    if (y > radius) middle -= plane.row(y - radius - 1);
    auto sums = result.row(y);
    sums = running.head(columns);
    doubled.head(running.size()) = running;
    for (int64_t span = 1, covered = 1; covered < window; span *= 2) {
      const int64_t count = running.size() - 2 * span + 1;
      doubled.head(count) = doubled.head(count) + doubled.segment(span, count);
      if ((window & 2 * span) == 0) continue;
      sums += doubled.segment(covered, columns);
      covered += 2 * span;
    }
    sums *= across * (1 / inside(y, rows));
  }
  return result;
}

Mask above_zero(const Plane& plane, int side, Size size) {
  Mask mask(size);
  const Eigen::ArrayXf highest = plane.rowwise().maxCoeff();
  Eigen::ArrayXf values(plane.cols());
  const int64_t last = plane.rows() - 1;
  for (int y = 0; y < size.height; ++y) {
    const double at = std::clamp((y + 0.5) / side - 0.5, 0.0, static_cast<double>(last));
    const auto above = static_cast<int64_t>(at);
    const int64_t below = std::min(above + 1, last);
    if (std::max(highest[above], highest[below]) <= 0) {
      std::memset(mask.row(y), 0, size.width);
      continue;
    }
    const auto past = static_cast<float>(at - static_cast<double>(above));
    values.head(plane.cols()) = (1 - past) * plane.row(above) + past * plane.row(below);
    fill_row(values, side, {mask.row(y), static_cast<size_t>(size.width)});
  }
  return mask;
}

}  // namespace firesight
