#include "firesight/base/box.hpp"

#include <functional>

namespace firesight {

namespace {

Detections suppress(Detections detections, float max_iou, int64_t limit, bool across_classes) {
  sort_by_score(detections);
  Detections kept;
  for (const Detection& candidate : detections) {
    if (std::ssize(kept) >= limit) break;
    const auto suppresses = [&](const Detection& better) {
      return (across_classes || better.label == candidate.label) &&
             iou(better.box, candidate.box) > max_iou;
    };
    if (max_iou >= 1 || std::ranges::none_of(kept, suppresses)) kept.push_back(candidate);
  }
  return kept;
}

}  // namespace

void sort_by_score(Detections& detections) {
  std::ranges::stable_sort(detections, std::greater{}, &Detection::score);
}

Detections nms(Detections detections, float max_iou, int limit) {
  return suppress(std::move(detections), max_iou, limit, /*across_classes=*/false);
}

Detections nms_across_classes(Detections detections, float max_iou) {
  const int64_t all = std::ssize(detections);
  return suppress(std::move(detections), max_iou, all, /*across_classes=*/true);
}

}  // namespace firesight
