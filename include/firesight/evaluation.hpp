/// COCO box evaluation, equal to pycocotools' to the bit, and choosing a score threshold.
///
/// Options out of range throw UsageError. A prediction that is not finite, or names an image or
/// class that the truth lacks, throws Error. Any thread may call these functions.
#pragma once

#include <array>
#include <vector>

#include "firesight/data/dataset.hpp"
#include "firesight/export.hpp"

namespace firesight {

inline constexpr double kLooseIou = 0.33;  ///< Nemo's: a plume has no sharp edge to agree on.
inline constexpr int kRecallPoints = 101;
inline constexpr int kSizeClasses = 4;  ///< All, small (to 32 x 32), medium, large (from 96 x 96).

struct EvaluateOptions {
  /// Empty: COCO's ten, 0.50 to 0.95.
  std::vector<double> iou_thresholds{};
  /// The most predictions that count for one image and class, ascending.
  std::array<int, 3> max_detections{1, 10, 100};
  int threads = 0;  ///< 0: every core.
};

/// -1 marks a value for which the truth has no box.
struct FIRESIGHT_API Evaluation {
  std::vector<double> iou_thresholds;
  std::array<int, 3> max_detections{};
  int num_classes = 0;
  std::vector<double> precision;  ///< IoU x recall point x class x size x limit, row-major.
  std::vector<double> recall;     ///< IoU x class x size x limit.
  /// AP, AP50, AP75, AP small, medium, large; AR at the three limits, AR small, medium, large.
  std::array<double, 12> stats{};
  /// Names each class that scores 0 for want of any prediction, as one does that a model lacks.
  Notes notes;

  /// At one of `iou_thresholds`, and -1 for any other. `size` is a size class.
  [[nodiscard]] double average_precision(double iou, int size = 0) const;
  [[nodiscard]] double average_recall(double iou, int size = 0) const;
};

/// Of a dataset with splits, one is scored (see splits.hpp). Placeholder classes never are.
FIRESIGHT_API Evaluation evaluate(const Dataset& truth, const std::vector<Prediction>& predictions,
                                  const EvaluateOptions& options = {});

struct PredictedSet {
  const Dataset* truth;
  std::vector<Prediction> predictions;
};

/// The threshold with the best F1 over all boxes, matched at `iou`, among those that flag at most
/// `max_false_alarm_rate` of the images without boxes in each set: many easy images in one set do
/// not excuse false alarms in another. It lies halfway between the last score kept and the first
/// dropped. Where no threshold finds a box, it is 0.5 or as far above as the limit needs.
FIRESIGHT_API float choose_threshold(const std::vector<PredictedSet>& sets, double iou,
                                     double max_false_alarm_rate);

}  // namespace firesight
