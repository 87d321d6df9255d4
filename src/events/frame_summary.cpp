#include "events/frame_summary.hpp"

#include <numeric>

namespace firesight {
namespace {

using Eigen::Index;

constexpr int kWidth = 320;  // about which detail is measured, whatever the frame's size

/// The mean brightness of squares of pixels.
FloatImage thumbnail(const ImageView& image) {
  const auto [width, height] = image.size;
  const int side = std::clamp((width + kWidth / 2) / kWidth, 1, std::min(height, 256));
  const Index run = Index{3} * side;
  FloatImage grey(height / side, width / side);
  std::vector<uint16_t> sums(run * grey.cols());
  for (int y = 0; y < grey.rows(); ++y) {
    std::ranges::fill(sums, 0);
    for (int row = y * side; row < (y + 1) * side; ++row)
      std::transform(sums.begin(), sums.end(), image.row(row), sums.begin(), std::plus{});
    for (Index x = 0; x < grey.cols(); ++x) {
      const uint16_t* first = &sums[x * run];
      grey(y, x) = static_cast<float>(std::accumulate(first, first + run, 0));
    }
  }
  return grey / static_cast<float>(run * side);
}

FloatImage samples_of(const FloatImage& grey, Size grid) {
  return FloatImage::NullaryExpr(grid.height, grid.width, [&](Index y, Index x) {
    return grey((2 * y + 1) * grey.rows() / 2 / grid.height,
                (2 * x + 1) * grey.cols() / 2 / grid.width);
  });
}

FloatImage without_margins(const FloatImage& field) {
  const Index margin = field.rows() / 12;
  return field.middleRows(margin, field.rows() - 2 * margin);
}

std::vector<float> values_of(const FloatImage& field) {
  return {field.data(), field.data() + field.size()};
}

bool is_colourless(const ImageView& image) {
  const int step = std::max(1, image.size.width / 64);
  int64_t colour = 0;
  int64_t count = 0;
  for (int y = 0; y < image.size.height; y += step) {
    for (Index x = 0; x < image.size.width; x += step, ++count)
      colour += std::abs(image.row(y)[3 * x] - image.row(y)[3 * x + 2]);
  }
  return colour < 2 * count;
}

/// By day the sky or the ground is about as bright as anything. At night only lamps are.
Light judge_light(const ImageView& image, const FloatImage& whole) {
  constexpr float kDark = 45;
  constexpr float kDarkInInfrared = 70;
  constexpr float kBrightestNight = 105;
  constexpr float kBrightestNightSky = 135;
  constexpr float kLampOverSky = 1.65F;
  const FloatImage grey = without_margins(whole);
  const float mean = grey.mean();
  if (mean >= kBrightestNight) return Light::kDay;
  if (mean < (is_colourless(image) ? kDarkInInfrared : kDark)) return Light::kDark;
  const std::vector<float> all = values_of(grey);
  const float sky =
      std::max(quantile(values_of(grey.topRows((grey.rows() + 3) / 4)), 0.75), quantile(all, 0.75));
  const bool lamps = sky < kBrightestNightSky && quantile(all, 0.998) > kLampOverSky * sky;
  return lamps ? Light::kLamps : Light::kDay;
}

FloatImage signature_of(const FloatImage& blocks) {
  FloatImage signature = without_margins(fine_detail(blocks));
  signature.colwise() -= signature.rowwise().mean().eval();
  return signature;
}

FloatImage detail_of(const FloatImage& grey) {
  constexpr float kMostGrain = 0.7F;
  const FloatImage smooth = blurred(grey);
  const FloatImage detail =
      without_margins(cell_means((smooth - blurred(smooth)).abs(), FrameSummary::kCells));
  const float grain = std::min(1.4F * quantile(values_of(detail), 0.1), kMostGrain);
  // As it would be at a usual exposure, so that dusk and shade take none away.
  const FloatImage exposure = 140 / (without_margins(cell_means(grey, FrameSummary::kCells)) + 20);
  return (detail.square() - grain * grain).max(0.F).sqrt() * exposure;
}

}  // namespace

FrameSummary::FrameSummary(const ImageView& image, Size full_size) : size(full_size) {
  const FloatImage grey = thumbnail(image);
  light = judge_light(image, grey);
  blocks = cell_means(grey, kBlocks);
  samples = samples_of(grey, kBlocks);
  signature = signature_of(blocks);
  detail = detail_of(grey);
}

float detailed_share(const FloatImage& detail) {
  constexpr float kLeastDetail = 0.2F;
  return (detail > kLeastDetail).cast<float>().mean();
}

float quantile(std::vector<float> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace firesight
