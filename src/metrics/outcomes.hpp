/// One model's results, reduced to what any weighting of the scenes needs. Matching is done once,
/// so a round of the bootstrap is a pass over short lists.
#pragma once

#include "firesight/report.hpp"
#include "metrics/matcher.hpp"

namespace firesight {

/// The figures that get intervals.
inline constexpr std::array kResampled{"AP", "AP50", "AP33", "FA", "FPR", "F1", "F1_paper"};
using Figures = std::array<double, kResampled.size()>;

/// Each image's scene, counted from 0.
std::vector<uint32_t> scene_numbers(const Dataset& truth);

/// The predictions of each image that are of no placeholder class, best first.
std::vector<std::vector<const Prediction*>> by_image(const Dataset& truth,
                                                     const std::vector<Prediction>& predictions);

/// Whether a true box is scored: no crowd and no placeholder.
bool is_scored(const Dataset& truth, const Annotation& box);

/// The best score of any prediction that overlaps the box; -infinity without one.
double best_overlapping(const CocoBox& box, const std::vector<const Prediction*>& found);

class Outcomes {
 public:
  Outcomes(const Dataset& truth, const std::vector<Prediction>& predictions,
           const std::vector<uint32_t>& scenes, double box_iou);

  /// With each scene counted `weights[scene]` times.
  [[nodiscard]] Figures figures(std::span<const int> weights, double threshold) const;
  [[nodiscard]] OperatingPoint at(double threshold) const;
  [[nodiscard]] int64_t count_frames(bool positive) const;

 private:
  struct Guess {
    double score;
    uint32_t scene;
    uint16_t hit, ignored;  ///< Bits for COCO's ten IoUs, 0.33, and the boxes' own.
  };
  struct Class {
    std::vector<Guess> guesses;
    std::vector<uint32_t> truths;  ///< Their scenes.
  };
  /// An image counts as flagged, or its boxes as all found, up to this threshold.
  struct Frame {
    double score;
    uint32_t scene;
    bool positive;
  };

  [[nodiscard]] OperatingPoint by_frames(std::span<const int> weights, double threshold) const;

  std::vector<Class> classes_;
  std::vector<Frame> frames_;
};

}  // namespace firesight
