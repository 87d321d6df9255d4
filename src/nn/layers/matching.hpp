/// Which anchors or proposals answer for which true boxes. A "match" is, for each of them, the
/// index of its box, kBackground or kIgnored.
#pragma once

#include "nn/layers/anchors.hpp"

namespace firesight {

inline constexpr int64_t kBackground = -1;
inline constexpr int64_t kIgnored = -2;

struct Truth {
  at::Tensor boxes, labels;

  Truth(const Detections& objects, at::Device device);
};

/// The positive anchors of one image, and the box and class that each should give.
struct Positives {
  at::Tensor anchors, boxes, labels;

  Positives(const at::Tensor& matches, const Truth& truth);
  [[nodiscard]] at::Tensor pick(const at::Tensor& rows) const {
    return rows.index_select(0, anchors);
  }
};

at::Tensor no_matches(const at::Tensor& anchors);

struct IouRule {
  double background_below, positive_from;
  bool best_always = true;  ///< Whether a box's best anchors are positive at any IoU.
};

at::Tensor match_by_iou(const at::Tensor& boxes, const at::Tensor& anchors, IouRule rule);

/// Ignores all but `count` matches, of which at most `positive_share` are positive. They are drawn
/// from `generator`; without one, they are the first.
at::Tensor sample_matches(const at::Tensor& matches, int64_t count, double positive_share,
                          const std::optional<at::Generator>& generator);

}  // namespace firesight
