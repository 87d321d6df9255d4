#include "firesight/detect/change.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "base/float_image.hpp"
#include "detect/detail_pyramid.hpp"

namespace firesight {

struct DetailPyramid {
  struct Level {
    FloatImage detail;
    float pixels;  ///< Of the frame, along a cell.
  };
  Size size;
  std::vector<Level> levels;
};

namespace {

using Eigen::Index;

constexpr Index kCoarsest = 100;  // cells across the level that is searched widely
constexpr Index kFinest = 400;    // and the most across the last level that is searched
constexpr int kReach = 3;
constexpr float kSameView = 0.35F;     // correlation of the coarsest level's detail
constexpr float kLeastDetail = 0.02F;  // its root mean square

/// Sums of 2 x 2 pixels, from 0 to 1020: three to a cell.
using Sums = Eigen::Array<int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Sums block_sums(const ImageView& image) {
  const auto [width, height] = image.size;
  Sums sums((height + 1) / 2, Index{3} * ((width + 1) / 2));
  std::vector<int16_t> tall(size_t{3} * (width + 3));
  std::vector<int16_t> square(tall.size());
  for (int y = 0; y < sums.rows(); ++y) {
    const uint8_t* upper = image.row(2 * y);
    const uint8_t* lower = image.row(std::min(2 * y + 1, height - 1));
    const auto end =
        std::transform(upper, upper + Index{3} * width, lower, tall.begin(), std::plus{});
    for (int c = 0; c < 3; ++c) end[c] = end[c - 3];  // an odd last column counts twice
    std::transform(tall.begin(), end, tall.begin() + 3, square.begin(), std::plus{});
    int16_t* cells = &sums(y, 0);
    for (Index i = 0; i < sums.cols(); i += 3) std::memcpy(cells + i, &square[2 * i], 6);
  }
  return sums;
}

using Level = DetailPyramid::Level;

/// Coarsest first.
std::vector<Level> pyramid(const Sums& sums) {
  FloatImage grey(sums.rows(), sums.cols() / 3);
  for (Index i = 0; i < grey.size(); ++i) {
    grey(i) = static_cast<float>(sums(3 * i + 1)) / 4;  // green is the least noisy
  }
  std::vector<Level> levels;
  for (float pixels = 2;; pixels *= 2, grey = halved(grey)) {
    const Index side = std::max(grey.rows(), grey.cols());
    if (side <= kFinest) levels.insert(levels.begin(), {fine_detail(grey), pixels});
    if (side <= kCoarsest) return levels;
  }
}

/// The mean product of the parts that overlap.
float agreement(const FloatImage& now, const FloatImage& before, Index dx, Index dy) {
  const Index rows = now.rows() - std::abs(dy);
  const Index columns = now.cols() - std::abs(dx);
  if (2 * rows <= now.rows() || 2 * columns <= now.cols()) return -1;
  const auto part = [&](const FloatImage& field, Index x, Index y) {
    return field.block(std::max<Index>(y, 0), std::max<Index>(x, 0), rows, columns);
  };
  return (part(now, -dx, -dy) * part(before, dx, dy)).mean();
}

/// Where a parabola through three values peaks, from the middle one.
float peak(float low, float middle, float high) {
  const float bend = 2 * middle - low - high;
  return bend > 0 && low > -1 && high > -1 ? std::clamp((high - low) / (2 * bend), -0.5F, 0.5F) : 0;
}

Alignment align_levels(const std::vector<Level>& now, const std::vector<Level>& before) {
  const float power_now = now[0].detail.square().mean();
  const float power_before = before[0].detail.square().mean();
  if (std::max(power_now, power_before) < kLeastDetail * kLeastDetail) return {true};

  Index x = 0;
  Index y = 0;
  const auto at = [&](size_t level, Index dx, Index dy) {
    return agreement(now[level].detail, before[level].detail, dx, dy);
  };
  float best = 0;
  for (size_t level = 0; level < now.size(); ++level) {
    const Index reach = level == 0 ? kReach : 1;
    const Index x0 = x *= 2;
    const Index y0 = y *= 2;
    best = at(level, x, y);
    for (Index dy = y0 - reach; dy <= y0 + reach; ++dy) {
      for (Index dx = x0 - reach; dx <= x0 + reach; ++dx) {
        if (dx == x0 && dy == y0) continue;
        if (const float value = at(level, dx, dy); value > best)
          std::tie(best, x, y) = std::tuple(value, dx, dy);
      }
    }
    if (level == 0 && best <= kSameView * std::sqrt(power_now * power_before)) return {};
  }
  const size_t last = now.size() - 1;
  const float dx = static_cast<float>(x) + peak(at(last, x - 1, y), best, at(last, x + 1, y));
  const float dy = static_cast<float>(y) + peak(at(last, x, y - 1), best, at(last, x, y + 1));
  return {true, dx * now[last].pixels, dy * now[last].pixels};
}

/// The reference, moved into place. What it did not see is taken from the frame.
Sums shifted(const Sums& reference, const Sums& frame, const Alignment& alignment) {
  // In eighths of a cell, so that every product fits 16 bits.
  const Index dx = std::lround(alignment.dx * 4);
  const Index dy = std::lround(alignment.dy * 4);
  const auto right = static_cast<uint16_t>(dx & 7);
  const auto down = static_cast<uint16_t>(dy & 7);
  const Index next = right > 0 ? 3 : 0;
  const Index across = 3 * (dx >> 3);
  const Index first = std::max<Index>(0, -across);
  const Index end = std::min(frame.cols(), frame.cols() - across - next);
  Sums result = frame;
  for (Index y = 0; y < frame.rows(); ++y) {
    const Index top = y + (dy >> 3);
    const Index bottom = top + (down > 0 ? 1 : 0);
    if (top < 0 || bottom >= frame.rows()) continue;
    const int16_t* upper = &reference(top, 0);
    const int16_t* lower = &reference(bottom, 0);
    int16_t* __restrict out = &result(y, 0);
    for (Index i = first; i < end; ++i) {
      const auto tall = [&](Index at) {
        return static_cast<uint16_t>(upper[at] * (8 - down) + lower[at] * down);
      };
      const auto sum = static_cast<uint16_t>(tall(i + across) * (8 - right) +
                                             tall(i + across + next) * right + 32);
      out[i] = static_cast<int16_t>(sum >> 6);
    }
  }
  return result;
}

constexpr int kLevels = 1021;
using ToneCurve = std::array<int16_t, kLevels>;

/// What each level of one colour has become since the reference: the median, by bands of levels.
/// A plume hardly moves a median.
ToneCurve tone_curve(const Sums& frame, const Sums& reference, int colour) {
  constexpr int kBand = 64;
  constexpr Index kSamples = 6000;
  constexpr size_t kLeast = 16;  // a band with under one part in this many joins the next
  const Index cells = frame.size() / 3;
  std::array<std::vector<int>, kLevels / kBand + 1> rises;
  std::array<double, rises.size()> level_sums{};
  size_t count = 0;
  for (Index cell = 0; cell < cells; cell += (cells / kSamples) | 1, ++count) {
    const int was = reference(3 * cell + colour);
    rises[was / kBand].push_back(frame(3 * cell + colour) - was);
    level_sums[was / kBand] += was;
  }
  std::vector<std::pair<double, double>> knots;  // level and rise
  std::vector<int> pooled;
  double level_sum = 0;
  for (size_t band = 0; band < rises.size(); ++band) {
    pooled.insert(pooled.end(), rises[band].begin(), rises[band].end());
    level_sum += level_sums[band];
    if (pooled.size() * kLeast < count) continue;
    const auto middle = pooled.begin() + std::ssize(pooled) / 2;
    std::ranges::nth_element(pooled, middle);
    knots.emplace_back(std::exchange(level_sum, 0) / static_cast<double>(pooled.size()), *middle);
    pooled.clear();
  }
  ToneCurve curve{};
  size_t next = 0;
  for (int level = 0; level < kLevels; ++level) {
    while (next < knots.size() && knots[next].first <= level) ++next;
    const auto [from, low] = knots[next > 0 ? next - 1 : 0];
    const auto [to, high] = knots[std::min(next, knots.size() - 1)];
    const double rise = to > from ? std::lerp(low, high, (level - from) / (to - from)) : low;
    curve[level] = static_cast<int16_t>(std::clamp(level + rise + 0.5, 0.0, kLevels - 1.0));
  }
  return curve;
}

/// Indexed by a difference of sums, plus kLevels.
const std::vector<uint8_t>& companded() {
  static const auto table = [] {
    std::vector<uint8_t> values;
    for (int rise = -kLevels; rise < kLevels; ++rise) {
      values.push_back(kNoChange + std::lround(127.0 * rise / (std::abs(rise) + 4 * 16)));
    }
    return values;
  }();
  return table;
}

}  // namespace

std::shared_ptr<const DetailPyramid> detail_pyramid(const ImageView& frame) {
  frame.check();
  return std::make_shared<DetailPyramid>(DetailPyramid{frame.size, pyramid(block_sums(frame))});
}

Alignment align(const DetailPyramid& frame, const DetailPyramid& reference) {
  return frame.size == reference.size ? align_levels(frame.levels, reference.levels) : Alignment{};
}

Alignment align(const ImageView& frame, const ImageView& reference) {
  return align(*detail_pyramid(frame), *detail_pyramid(reference));
}

std::optional<Image> change_between(const ImageView& frame, const ImageView& reference) {
  frame.check();
  reference.check();
  if (frame.size != reference.size) return {};
  const Sums now = block_sums(frame);
  Sums before = block_sums(reference);
  if ((now == before).all()) return {};
  const Alignment alignment = align_levels(pyramid(now), pyramid(before));
  if (!alignment.same_view) return {};
  before = shifted(before, now, alignment);

  const std::array curves{tone_curve(now, before, 0), tone_curve(now, before, 1),
                          tone_curve(now, before, 2)};
  const uint8_t* table = companded().data() + kLevels;
  Image change(Size{static_cast<int>(now.cols() / 3), static_cast<int>(now.rows())});
  uint8_t* __restrict out = change.row(0);
  for (Index i = 0; i < now.size(); i += 3) {
    for (int c = 0; c < 3; ++c) out[i + c] = table[now(i + c) - curves[c][before(i + c)]];
  }
  return change;
}

}  // namespace firesight
