/// Whether two ways of running a model find the same objects.
#pragma once

#include <cstdint>

#include "firesight/base/box.hpp"

namespace firesight {

/// A box over the threshold has changed unless the other side has one of its class in its place,
/// which is over the threshold too or has most of its score.
class BoxAgreement {
 public:
  explicit BoxAgreement(float threshold) : threshold_(threshold) {}

  /// `add` needs the boxes from this score up.
  [[nodiscard]] float least_score() const { return kScoreShare * threshold_; }

  /// Two results for one picture.
  void add(const Detections& first, const Detections& second) {
    count(first, second);
    count(second, first);
  }

  [[nodiscard]] int64_t boxes() const { return boxes_; }  ///< Of both sides.
  [[nodiscard]] int64_t changed() const { return changed_; }
  /// Whether at most one box in 20 has changed.
  [[nodiscard]] bool holds() const { return 20 * changed_ <= boxes_; }

 private:
  static constexpr float kScoreShare = 0.8F, kMinIou = 0.3F;

  void count(const Detections& own, const Detections& others) {
    for (const Detection& found : own) {
      if (found.score < threshold_) continue;
      const auto matches = [&](const Detection& other) {
        return other.label == found.label && iou(other.box, found.box) >= kMinIou &&
               other.score >= std::min(threshold_, kScoreShare * found.score);
      };
      ++boxes_;
      if (std::ranges::none_of(others, matches)) ++changed_;
    }
  }

  float threshold_;
  int64_t boxes_ = 0, changed_ = 0;
};

}  // namespace firesight
