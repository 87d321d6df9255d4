/// All that is measured of a detector on labelled images. docs/evaluation.md defines each figure.
/// Options out of range throw UsageError. Any thread may call these functions.
#pragma once

#include <map>

#include "firesight/evaluation.hpp"

namespace firesight {

struct ReportOptions {
  double threshold = 0.5;  ///< Boxes that score at least this count as alarms.
  double iou = 0.33;       ///< For box precision and recall, the confusion and the worst cases.
  int rounds = 1000;       ///< Of the bootstrap. 0 turns it off.
  double confidence = 0.95;
  uint64_t seed = 0;
  int threads = 0;  ///< 0: every core.
};

/// Every figure is a share from 0 to 1, and NaN where there is nothing to measure it on.
struct Estimate {
  double value = 0;
  double low = 0, high = 0;  ///< Percentiles over resamplings of whole scenes.
};

/// Figures by name, in the order in which they are shown.
using Estimates = std::vector<std::pair<std::string, Estimate>>;

/// What one threshold gives.
struct OperatingPoint {
  double threshold = 0;
  double precision = 0, recall = 0;  ///< Over boxes.
  double frame_accuracy = 0;         ///< Images with boxes where an alarm overlaps every one.
  double false_positive_rate = 0;    ///< Images without boxes that have an alarm.
  double f1 = 0;                     ///< On those counts of images.
  double f1_paper = 0;               ///< On those two rates, as Nemo's tables have it.
};

struct Mistake {
  int64_t image = 0;  ///< An index into the truth's images.
  int label = 0;
  CocoBox box;
  /// A false alarm's own. For a missed box, the best of any prediction that overlaps it, or 0.
  double score = 0;
};

struct Report {
  Evaluation coco;
  /// Nemo's columns, in its order: AP, AP50, AP33, AP50 by size, AR50, AR50 by size, FA, FPR, and
  /// F1 both ways. The figures by size, and AR50, have no interval.
  Estimates metrics;
  int64_t positive_images = 0, negative_images = 0, scenes = 0;
  std::vector<OperatingPoint> sweep;  ///< At 0.01, 0.02, ... 0.99.
  /// True class by predicted class, with a last row for false alarms and a last column for misses.
  std::vector<std::vector<int64_t>> confusion;
  std::vector<Mistake> misses, false_alarms;  ///< The worst 24 of each, the worst first.
  ReportOptions options{};                    ///< What it was made with.
  std::vector<std::string> class_names{};     ///< The truth's, which labels and `confusion` index.
  Notes notes{};                              ///< The truth's and those of `coco`.
};

/// Throws Error for a truth of more than 2000 classes.
FIRESIGHT_API Report report(const Dataset& truth, const std::vector<Prediction>& predictions,
                            const ReportOptions& options = {});

/// The second model's figures less the first's, with both scored on the same resamplings.
/// `second_threshold` is the second's own; unset, it is that of the options.
FIRESIGHT_API Estimates compare(const Dataset& truth, const std::vector<Prediction>& first,
                                const std::vector<Prediction>& second,
                                const ReportOptions& options = {},
                                std::optional<double> second_threshold = {});

/// `stats` under pycocotools' names, with NaN for its -1.
FIRESIGHT_API std::vector<std::pair<std::string, double>> coco_figures(const Evaluation& coco);

/// Lines for a terminal, without a final line break. A `difference` comes from `compare`.
FIRESIGHT_API std::string to_string(const Evaluation& coco);
FIRESIGHT_API std::string to_string(const Report& report, const Estimates& difference = {});
FIRESIGHT_API std::string difference_to_string(const Estimates& difference);

}  // namespace firesight
