#include "firesight/box.hpp"

#include <functional>

namespace firesight {

void sort_by_score(Detections& detections) {
  std::ranges::stable_sort(detections, std::greater{}, &Detection::score);
}

Detections nms(Detections detections, float max_iou, int limit) {
  sort_by_score(detections);
  Detections kept;
  for (const Detection& candidate : detections) {
    if (std::ssize(kept) >= limit) break;
    const auto suppresses = [&](const Detection& better) {
      return better.label == candidate.label && iou(better.box, candidate.box) > max_iou;
    };
    if (std::ranges::none_of(kept, suppresses)) kept.push_back(candidate);
  }
  return kept;
}

}  // namespace firesight
