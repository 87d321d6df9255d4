#include "base/float_image.hpp"

namespace firesight {
namespace {

using Eigen::Index;

/// Where place `i` of `count` lies among `length` values.
struct Between {
  Index low, high;
  float share;

  Between(Index i, Index count, Index length) {
    const auto last = static_cast<double>(length - 1);
    const double at = std::clamp(
        (static_cast<double>(i) + 0.5) * (last + 1) / static_cast<double>(count) - 0.5, 0.0, last);
    low = static_cast<Index>(at);
    high = std::min(low + 1, length - 1);
    share = static_cast<float>(at - static_cast<double>(low));
  }
};

}  // namespace

FloatImage brightness(const ImageView& image) {
  FloatImage field(image.size.height, image.size.width);
  for (int y = 0; y < image.size.height; ++y) {
    const uint8_t* pixel = image.row(y);
    for (Index x = 0; x < field.cols(); ++x, pixel += 3) {
      field(y, x) = static_cast<float>(pixel[0] + pixel[1] + pixel[2]) * (1.F / 3);
    }
  }
  return field;
}

FloatImage halved(const FloatImage& field) {
  const Index down = field.rows() > 1 ? 1 : 0;
  const Index across = field.cols() > 1 ? 1 : 0;
  FloatImage half(field.rows() >> down, field.cols() >> across);
  for (Index y = 0; y < half.rows(); ++y) {
    const float* upper = &field(2 * y, 0);
    const float* lower = &field(2 * y + down, 0);
    for (Index x = 0; x < half.cols(); ++x) {
      half(y, x) =
          (upper[2 * x] + upper[2 * x + across] + lower[2 * x] + lower[2 * x + across]) / 4;
    }
  }
  return half;
}

FloatImage resized(const FloatImage& field, Size size) {
  if (field.cols() > Index{2} * size.width && field.rows() > Index{2} * size.height) {
    return resized(halved(field), size);
  }
  std::vector<Between> columns;
  columns.reserve(size.width);
  for (Index x = 0; x < size.width; ++x) columns.emplace_back(x, size.width, field.cols());
  FloatImage wide(field.rows(), size.width);
  for (Index y = 0; y < field.rows(); ++y) {
    for (Index x = 0; x < size.width; ++x) {
      const auto [low, high, share] = columns[x];
      wide(y, x) = field(y, low) + (field(y, high) - field(y, low)) * share;
    }
  }
  FloatImage result(size.height, size.width);
  for (Index y = 0; y < size.height; ++y) {
    const auto [low, high, share] = Between(y, size.height, field.rows());
    result.row(y) = wide.row(low) * (1 - share) + wide.row(high) * share;
  }
  return result;
}

FloatImage cell_means(const FloatImage& field, Size grid) {
  const auto part = [](Index index, Index parts, Index length) {
    const Index first = index * length / parts;
    return std::pair(first, std::max<Index>(1, (index + 1) * length / parts - first));
  };
  FloatImage means(grid.height, grid.width);
  FloatImage columns(1, field.cols());
  for (Index y = 0; y < grid.height; ++y) {
    const auto [top, rows] = part(y, grid.height, field.rows());
    columns.setZero();
    for (Index row = top; row < top + rows; ++row) columns += field.row(row);
    for (Index x = 0; x < grid.width; ++x) {
      const auto [left, count] = part(x, grid.width, field.cols());
      means(y, x) = columns.middleCols(left, count).mean() / static_cast<float>(rows);
    }
  }
  return means;
}

FloatImage blurred(const FloatImage& field) {
  const Index rows = field.rows();
  const Index inner = field.cols() - 2;
  FloatImage result(rows, field.cols());
  for (Index y = 0; y < rows; ++y) {
    result.row(y) = (field.row(std::max<Index>(y - 1, 0)) + 2 * field.row(y) +
                     field.row(std::min(y + 1, rows - 1))) /
                    4;
  }
  if (inner > 0) {
    result.middleCols(1, inner) =
        ((result.leftCols(inner) + 2 * result.middleCols(1, inner) + result.rightCols(inner)) / 4)
            .eval();
  }
  return result;
}

FloatImage fine_detail(const FloatImage& grey) {
  const FloatImage fine = grey - blurred(grey);
  return fine / (fine.abs() + 2);
}

// Down the rows a running sum vectorises. Along a row, windows are doubled instead.
FloatImage box_mean(const FloatImage& field, int radius) {
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  const Index rows = field.rows();
  const Index columns = field.cols();
  const Index window = 2 * Index{radius} + 1;
  const auto inside = [&](Index at, Index length) {
    return static_cast<float>(std::min(at + radius + 1, length) - std::max<Index>(at - radius, 0));
  };
  const Row across = Row::NullaryExpr(columns, [&](Index x) { return 1 / inside(x, columns); });
  Row running = Row::Zero(columns + window - 1);
  auto middle = running.segment(radius, columns);
  for (Index y = 0; y < std::min<Index>(radius, rows); ++y) middle += field.row(y);
  FloatImage result(rows, columns);
  Row doubled(running.size());
  for (Index y = 0; y < rows; ++y) {
    if (y + radius < rows) middle += field.row(y + radius);
    if (y > radius) middle -= field.row(y - radius - 1);
    auto sums = result.row(y);
    sums = running.head(columns);
    doubled.head(running.size()) = running;
    for (Index span = 1, covered = 1; covered < window; span *= 2) {
      const Index count = running.size() - 2 * span + 1;
      doubled.head(count) = doubled.head(count) + doubled.segment(span, count);
      if ((window & 2 * span) == 0) continue;
      sums += doubled.segment(covered, columns);
      covered += 2 * span;
    }
    sums *= across * (1 / inside(y, rows));
  }
  return result;
}

FloatImage ramp(const FloatImage& field, double low, double high) {
  const FloatImage share =
      ((field - static_cast<float>(low)) / static_cast<float>(high - low)).max(0.F).min(1.F);
  return share.square() * (3 - 2 * share);
}

FloatImage noise(Size size, Size cells, double roughness, Random& random) {
  FloatImage sum = FloatImage::Zero(cells.height, cells.width);
  for (double strength = 1;; strength *= roughness) {
    for (float& value : sum.reshaped()) {
      value += static_cast<float>(random.uniform(-strength, strength));
    }
    const Size finer{std::min(2 * cells.width, size.width),
                     std::min(2 * cells.height, size.height)};
    if (finer == cells) return sum;
    cells = finer;
    sum = resized(sum, cells);
  }
}

}  // namespace firesight
