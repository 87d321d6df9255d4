/// The few small maps of a frame from which its view and its condition are judged.
#pragma once

#include "base/float_image.hpp"

namespace firesight {

enum class Light : uint8_t {
  kDay,
  kLamps,  ///< A night that lamps or the camera's gain make bright.
  kDark,
};

struct FrameSummary {
  static constexpr Size kBlocks{64, 48};
  static constexpr Size kCells{16, 12};

  Size size;  ///< Of the frame as the camera sent it.
  Light light = Light::kDay;
  FloatImage blocks;   ///< The mean brightness of each block.
  FloatImage samples;  ///< One small spot of each block, which keeps the sensor's grain.
  /// Coarse detail from -1 to 1, which tells one view from another. It lacks the top and bottom,
  /// where labels are printed, and what runs along a whole row, as the horizon does in every pose.
  FloatImage signature;
  /// The contrast of fine detail in each cell, above the grain, but for the top and bottom rows.
  FloatImage detail;

  FrameSummary(const ImageView& image, Size full_size);
};

/// The share of cells that show anything.
float detailed_share(const FloatImage& detail);

/// The value that `share` of the values lie below. There must be some.
float quantile(std::vector<float> values, double share);

}  // namespace firesight
