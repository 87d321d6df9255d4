#include "flame/cell_grid.hpp"

#include <cstring>

namespace firesight {
namespace {

template <int64_t Depth>
std::array<FloatImage, Depth> means(const uint8_t* data, ptrdiff_t stride, Size size, int side) {
  const auto [width, height] = size;
  std::array<FloatImage, Depth> fields;
  for (FloatImage& field : fields)
    field.resize((height + side - 1) / side, (width + side - 1) / side);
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
    int64_t cell = int64_t{top / side} * fields[0].cols();
    for (int left = 0; left < width; left += side, ++cell) {
      const int count = std::min(side, width - left);
      std::array<int, Depth> sums{};
      for (const uint16_t* end = column + Depth * count; column != end; column += Depth) {
        for (int c = 0; c < Depth; ++c) sums[c] += column[c];
      }
      const float scale = 1 / static_cast<float>(rows * count);
      for (int c = 0; c < Depth; ++c) fields[c](cell) = static_cast<float>(sums[c]) * scale;
    }
  }
  return fields;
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

std::array<FloatImage, 3> cell_means(const ImageView& image, int side) {
  return means<3>(image.data, image.stride, image.size, side);
}

FloatImage cell_means(const Mask& mask, int side) {
  return means<1>(mask.row(0), mask.size().width, mask.size(), side)[0];
}

Mask above_zero(const FloatImage& field, int side, Size size) {
  Mask mask(size);
  const Eigen::ArrayXf highest = field.rowwise().maxCoeff();
  Eigen::ArrayXf values(field.cols());
  const int64_t last = field.rows() - 1;
  for (int y = 0; y < size.height; ++y) {
    const double at = std::clamp((y + 0.5) / side - 0.5, 0.0, static_cast<double>(last));
    const auto above = static_cast<int64_t>(at);
    const int64_t below = std::min(above + 1, last);
    if (std::max(highest[above], highest[below]) <= 0) {
      std::memset(mask.row(y), 0, size.width);
      continue;
    }
    const auto past = static_cast<float>(at - static_cast<double>(above));
    values.head(field.cols()) = (1 - past) * field.row(above) + past * field.row(below);
    fill_row(values, side, {mask.row(y), static_cast<size_t>(size.width)});
  }
  return mask;
}

}  // namespace firesight
