/// The protocol of Yang et al. (2022): fit on a video's first frame, and test on all the others.
///
/// Throws Error for fewer than two frames, or a first mask that lacks flame or background, and
/// UsageError for options out of range. Any thread may call these functions.
#pragma once

#include <functional>
#include <string>

#include "firesight/base/progress.hpp"
#include "firesight/flame.hpp"

namespace firesight {

struct MaskedFrame {
  Image image;
  Mask flame;
};

/// Shares from 0 to 1. A rate is NaN for a frame without pixels of its kind, and so is the IoU for
/// one without flame.
struct FlameScore {
  double tp_rate = 0;  ///< Flame pixels that were found.
  double fp_rate = 0;  ///< Other pixels that were taken for flame.
  double iou = 0;
  double area = 0;     ///< Pixels called flame.
  double seconds = 0;  ///< To compute the mask, on one thread.
};

struct FlameMethodReport {
  std::string name;
  std::vector<FlameScore> frames;  ///< From the second frame on.
  FlameScore mean;                 ///< Over the frames where a value is not NaN.
};

struct FlameReport {
  /// "firesight" (the default mask), "table" (without context), and the paper's "one-class",
  /// "two-class SVM", "YCbCr rule" and "k-medoids".
  std::vector<FlameMethodReport> methods;
  std::vector<double> true_area;  ///< For the same frames.
  MaskedFrame first;
  double fps = 0;  ///< 0 where unknown.
};

/// `next` gives each frame in turn, and then nothing. `options` apply to the first three methods.
FIRESIGHT_API FlameReport evaluate_flame(const std::function<std::optional<MaskedFrame>()>& next,
                                         const FlameOptions& options = {},
                                         const ProgressCallback& progress = {});

/// Celik and Demirel's (2009) rule in BT.601 studio range: Y > Cb, Cr - Cb >= 40, and Y and Cr
/// above and Cb below their means over the frame.
FIRESIGHT_API Mask ycbcr_rule(const ImageView& frame);

}  // namespace firesight
