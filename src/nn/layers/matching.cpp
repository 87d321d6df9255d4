#include "nn/layers/matching.hpp"

namespace firesight {

Truth::Truth(const Detections& objects, at::Device device) {
  std::vector<Box> corners;
  std::vector<int64_t> classes;
  for (const Detection& object : objects) {
    corners.push_back(object.box);
    classes.push_back(object.label);
  }
  boxes = to_tensor(corners).to(device);
  labels = at::tensor(classes, at::kLong).to(device);
}

Positives::Positives(const at::Tensor& matches, const Truth& truth)
    : anchors((matches >= 0).nonzero().flatten()) {
  const at::Tensor objects = matches.index_select(0, anchors);
  boxes = truth.boxes.index_select(0, objects);
  labels = truth.labels.index_select(0, objects);
}

at::Tensor no_matches(const at::Tensor& anchors) {
  return at::full({anchors.size(0)}, kBackground, anchors.options().dtype(at::kLong));
}

at::Tensor match_by_iou(const at::Tensor& boxes, const at::Tensor& anchors, IouRule rule) {
  if (boxes.size(0) == 0) return no_matches(anchors);
  const at::Tensor ious = box_iou(boxes.unsqueeze(1), anchors);  // boxes x anchors
  const auto [best, box] = ious.max(0);
  const at::Tensor positive = best >= rule.positive_from;
  if (rule.best_always) positive.logical_or_((ious == ious.amax(1, /*keepdim=*/true)).any(0));
  return at::where(positive, box, at::where(best < rule.background_below, kBackground, kIgnored));
}

at::Tensor sample_matches(const at::Tensor& matches, int64_t count, double positive_share,
                          const std::optional<at::Generator>& generator) {
  const auto draw = [&](const at::Tensor& mask, int64_t most) {
    at::Tensor all = mask.nonzero().flatten();
    if (generator) all = all.index_select(0, at::randperm(all.size(0), generator, all.options()));
    return all.slice(0, 0, most);
  };
  const at::Tensor positives =
      draw(matches >= 0, static_cast<int64_t>(static_cast<double>(count) * positive_share));
  const at::Tensor kept =
      at::cat({positives, draw(matches == kBackground, count - positives.size(0))});
  return at::full_like(matches, kIgnored).index_copy_(0, kept, matches.index_select(0, kept));
}

}  // namespace firesight
