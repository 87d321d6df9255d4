/// Boxes are corners (x1, y1, x2, y2) in pixels of the upright, full-size image. Pixel (0, 0)
/// covers [0, 1) x [0, 1), so a width is x2 - x1.
///
/// Nothing here throws an Error or keeps any state, so any thread may use it.
#pragma once

#include <algorithm>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

struct Box {
  float x1 = 0, y1 = 0, x2 = 0, y2 = 0;

  [[nodiscard]] float width() const { return std::max(x2 - x1, 0.F); }
  [[nodiscard]] float height() const { return std::max(y2 - y1, 0.F); }
  [[nodiscard]] float area() const { return width() * height(); }
  [[nodiscard]] Box shifted(float dx, float dy) const {
    return {x1 + dx, y1 + dy, x2 + dx, y2 + dy};
  }
  [[nodiscard]] Box scaled(float sx, float sy) const {
    return {x1 * sx, y1 * sy, x2 * sx, y2 * sy};
  }
  bool operator==(const Box&) const = default;
};

/// The part that both boxes cover. Its area is 0 when they are apart.
inline Box intersection(const Box& a, const Box& b) {
  return {std::max(a.x1, b.x1), std::max(a.y1, b.y1), std::min(a.x2, b.x2), std::min(a.y2, b.y2)};
}

/// The smallest box that holds both.
inline Box hull(const Box& a, const Box& b) {
  return {std::min(a.x1, b.x1), std::min(a.y1, b.y1), std::max(a.x2, b.x2), std::max(a.y2, b.y2)};
}

/// Intersection over union; 0 when either box is empty.
inline float iou(const Box& a, const Box& b) {
  const float shared = intersection(a, b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0.F;
}

struct Detection {
  Box box;
  float score = 0;  ///< From 0 to 1. It ranks boxes and is no calibrated probability.
  int label = 0;    ///< An index into the detector's class names.

  bool operator==(const Detection&) const = default;
};

/// One image's boxes, highest score first.
using Detections = std::vector<Detection>;

/// Puts the highest score first. Equal scores keep their order.
FIRESIGHT_API void sort_by_score(Detections& detections);

inline constexpr int kMaxBoxes = 100;

/// Greedy non-maximum suppression: drops each box that overlaps a better one of its class by more
/// than `max_iou`, and stops at `limit` boxes.
FIRESIGHT_API Detections nms(Detections detections, float max_iou, int limit = kMaxBoxes);

/// The same whatever the classes, so that a plume gets one density.
FIRESIGHT_API Detections nms_across_classes(Detections detections, float max_iou);

}  // namespace firesight
