#include "events/freeze_detector.hpp"

namespace firesight {
namespace {

using Eigen::Index;

constexpr size_t kRemembered = 16;
constexpr float kSteps = 16;  // to a level of brightness
constexpr Size kPatches{8, 6};

/// What encoding a picture again changes, in levels. Light and air change a live view by more.
struct Tolerance {
  float drift;   ///< Of the mean brightness of four in five small parts.
  float ripple;  ///< Of single spots, as the median patch's deviation.
};
constexpr Tolerance kToFreeze{0.27F, 0.9F};
constexpr Tolerance kToStayFrozen{0.6F, 2.2F};
constexpr Tolerance kAtNight{0.05F, 0.2F};  // cameras smooth a dark picture heavily
constexpr float kChangedBlock = 4;

}  // namespace

bool changed_under(const ChangedBlocks& changed, const Box& box, Size size) {
  const Size grid = FrameSummary::kBlocks;
  const Box part = intersection(rescale(box, size, grid), grid.bounds());
  if (!(part.area() > 0)) return false;
  const auto left = static_cast<Index>(part.x1);
  const auto top = static_cast<Index>(part.y1);
  return changed
      .block(top, left, std::lround(std::ceil(part.y2)) - top,
             std::lround(std::ceil(part.x2)) - left)
      .any();
}

FreezeDetector::Kept FreezeDetector::keep(const FrameSummary& frame, int view) {
  return {view, frame.size, (frame.blocks * kSteps).cast<int16_t>(),
          (frame.samples * kSteps).cast<int16_t>()};
}

bool FreezeDetector::is_same_picture(const Kept& now, const Kept& before, Light light) const {
  if (now.size != before.size) return false;
  if ((now.blocks == before.blocks).all() && (now.samples == before.samples).all()) return true;
  const FloatImage level = now.blocks.cast<float>() / kSteps;
  // Black, white and plain parts are alike in every frame, live or not.
  const FloatImage texture =
      (level - blurred(level)).abs() * (level > 12 && level < 248).cast<float>();
  const FloatImage telling = cell_means((texture > 0.1F).cast<float>(), kPatches);
  const FloatImage drift = halved((now.blocks - before.blocks).cast<float>() / kSteps).abs();
  const FloatImage change = (now.samples - before.samples).cast<float>() / kSteps;
  const FloatImage variance =
      cell_means(change.square(), kPatches) - cell_means(change, kPatches).square();

  std::vector<float> ripples;
  std::vector<float> drifts;
  const Index side = drift.cols() / kPatches.width;
  for (Index y = 0; y < telling.rows(); ++y) {
    for (Index x = 0; x < telling.cols(); ++x) {
      if (telling(y, x) < 0.25F) continue;
      ripples.push_back(std::sqrt(std::max(variance(y, x), 0.F)));
      for (const float value : drift.block(y * side, x * side, side, side).reshaped())
        drifts.push_back(value);
    }
  }
  if (std::ssize(ripples) < telling.size() / 4) return false;
  // A sensor's grain is as strong everywhere. An encoder's errors follow the picture's detail.
  const float least = quantile(ripples, 0.15);
  if (least > 0.55F && least > 0.7F * quantile(ripples, 0.85)) return false;
  const bool was_held = last_held_ && last_held_->view == now.view;
  const Tolerance& most = light != Light::kDay ? kAtNight : was_held ? kToStayFrozen : kToFreeze;
  return quantile(drifts, 0.8) < most.drift && quantile(ripples, 0.5) < most.ripple;
}

std::optional<ChangedBlocks> FreezeDetector::compare(const FrameSummary& frame, int view) const {
  const Kept now = keep(frame, view);
  const auto changes = [&](const Kept& before) -> ChangedBlocks {
    return (now.blocks - before.blocks).abs().cast<float>() > kChangedBlock * kSteps;
  };
  std::optional<ChangedBlocks> fewest;
  for (const Kept& before : live_) {
    const ChangedBlocks changed = changes(before);
    if (changed.count() > changed.size() / 5 || !is_same_picture(now, before, frame.light))
      continue;
    if (!fewest || changed.count() < fewest->count()) fewest = changed;
  }
  if (fewest && last_held_ && !changes(*last_held_).any()) fewest->setConstant(false);
  return fewest;
}

void FreezeDetector::add(const FrameSummary& frame, int view, bool held) {
  if (!held) {
    last_held_.reset();
    live_.push_back(keep(frame, view));
    if (live_.size() > kRemembered) live_.pop_front();
    return;
  }
  // It stays until something changes, so that a slow change adds up.
  const Kept now = keep(frame, view);
  if (!last_held_ ||
      (now.blocks - last_held_->blocks).abs().cast<float>().maxCoeff() > kChangedBlock * kSteps)
    last_held_ = now;
}

}  // namespace firesight
