#include "events/frame_summary.hpp"

#include <numeric>

namespace firesight {
namespace {

using Eigen::Index;

constexpr int kWidth = 320;  // about which detail is measured, whatever the frame's size

/// The mean brightness of squares of pixels.
Field thumbnail(const ImageView& image) {
  const auto [width, height] = image.size;
  const int side = std::clamp((width + kWidth / 2) / kWidth, 1, std::min(height, 256));
  const Index run = Index{3} * side;
  Field grey(height / side, width / side);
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

Field samples_of(const Field& grey, Size grid) {
  return Field::NullaryExpr(grid.height, grid.width, [&](Index y, Index x) {
    return grey((2 * y + 1) * grey.rows() / 2 / grid.height,
                (2 * x + 1) * grey.cols() / 2 / grid.width);
  });
}

Field without_margins(const Field& field) {
  const Index margin = field.rows() / 12;
  return field.middleRows(margin, field.rows() - 2 * margin);
}

std::vector<float> values_of(const Field& field) {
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
Light judge_light(const ImageView& image, const Field& whole) {
  constexpr float kDark = 45;
  constexpr float kDarkInInfrared = 70;
  constexpr float kBrightestNight = 105;
  constexpr float kBrightestNightSky = 135;
  constexpr float kLampOverSky = 1.65F;
  const Field grey = without_margins(whole);
  const float mean = grey.mean();
  if (mean >= kBrightestNight) return Light::kDay;
  if (mean < (is_colourless(image) ? kDarkInInfrared : kDark)) return Light::kDark;
  const std::vector<float> all = values_of(grey);
  const float sky =
      std::max(quantile(values_of(grey.topRows((grey.rows() + 3) / 4)), 0.75), quantile(all, 0.75));
  const bool lamps = sky < kBrightestNightSky && quantile(all, 0.998) > kLampOverSky * sky;
  return lamps ? Light::kLamps : Light::kDay;
}

Field signature_of(const Field& blocks) {
  Field signature = without_margins(fine_detail(blocks));
  signature.colwise() -= signature.rowwise().mean().eval();
  return signature;
}

Field detail_of(const Field& grey) {
  constexpr float kMostGrain = 0.7F;
  const Field smooth = blurred(grey);
  const Field detail =
      without_margins(cell_means((smooth - blurred(smooth)).abs(), FrameSummary::kCells));
  const float grain = std::min(1.4F * quantile(values_of(detail), 0.1), kMostGrain);
  // As it would be at a usual exposure, so that dusk and shade take none away.
  const Field exposure = 140 / (without_margins(cell_means(grey, FrameSummary::kCells)) + 20);
  return (detail.square() - grain * grain).max(0.F).sqrt() * exposure;
}

}  // namespace

FrameSummary::FrameSummary(const ImageView& image, Size full_size) : size(full_size) {
  const Field grey = thumbnail(image);
  light = judge_light(image, grey);
  blocks = cell_means(grey, kBlocks);
  samples = samples_of(grey, kBlocks);
  signature = signature_of(blocks);
  detail = detail_of(grey);
}

float detailed_share(const Field& detail) {
  constexpr float kLeastDetail = 0.2F;
  return (detail > kLeastDetail).cast<float>().mean();
}

float quantile(std::vector<float> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace firesight
