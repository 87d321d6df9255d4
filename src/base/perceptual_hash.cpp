#include "firesight/base/perceptual_hash.hpp"

#include <Eigen/Core>
#include <cmath>
#include <numbers>
#include <numeric>

namespace firesight {
namespace {

constexpr int64_t kSide = 64;
constexpr int64_t kWaves = 16;
constexpr float kLeastDetail = 1;  // a strength that enough waves must have

using Patches = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The slowest cosines but the constant, as rows of unit length.
const Patches& waves() {
  static const Patches all =
      Patches::NullaryExpr(kWaves, kSide, [](Eigen::Index wave, Eigen::Index at) {
        const auto turns = static_cast<double>((wave + 1) * (2 * at + 1)) / (2 * kSide);
        return static_cast<float>(std::sqrt(2.0 / kSide) * std::cos(std::numbers::pi * turns));
      });
  return all;
}

/// The pixels of one of `parts` equal parts: at least one.
std::pair<int64_t, int64_t> part(int64_t index, int64_t parts, int64_t length) {
  const int64_t begin = index * length / parts;
  return {begin, std::max(begin + 1, (index + 1) * length / parts)};
}

}  // namespace

PerceptualHash::PerceptualHash(const ImageView& image) {
  image.check();
  std::vector<uint32_t> columns(size_t{3} * image.size.width);
  for (int64_t row = 0; row < kSide; ++row) {
    const auto [top, bottom] = part(row, kSide, image.size.height);
    std::ranges::fill(columns, 0);
    for (auto y = static_cast<int>(top); y < bottom; ++y)
      std::transform(columns.begin(), columns.end(), image.row(y), columns.begin(), std::plus{});
    for (int64_t column = 0; column < kSide; ++column) {
      const auto [left, right] = part(column, kSide, image.size.width);
      const int64_t sum =
          std::accumulate(&columns[3 * left], columns.data() + 3 * right, int64_t{0});
      patches_.push_back(static_cast<float>(sum) /
                         static_cast<float>(3 * (bottom - top) * (right - left)));
    }
  }
  const Patches strengths =
      waves() * Eigen::Map<const Patches>(patches_.data(), kSide, kSide) * waves().transpose();
  if ((strengths.array().abs() > kLeastDetail).count() < kWaves) return;
  hash_.emplace();
  for (int bit = 0; bit < kWaves * kWaves; ++bit) hash_->set(bit, strengths(bit) > 0);
}

float PerceptualHash::change(const PerceptualHash& other) const {
  return std::transform_reduce(patches_.begin(), patches_.end(), other.patches_.begin(), 0.F,
                               std::ranges::max, [](float a, float b) { return std::abs(a - b); });
}

}  // namespace firesight
