#include "nn/models/retinanet_loss.hpp"

#include "nn/layers/matching.hpp"

namespace firesight {
namespace {

/// For each anchor: its box or kBackground. A box's candidates are its nine nearest anchors on each
/// level; those count that lie inside it and whose IoU is a deviation above the candidates' mean.
at::Tensor match_adaptively(const at::Tensor& boxes, const at::Tensor& anchors,
                            const std::vector<AnchorGrid>& grids) {
  if (boxes.size(0) == 0) return no_matches(anchors);
  const at::Tensor each = boxes.unsqueeze(1);
  const at::Tensor offsets = (centres(each) - centres(anchors)).square();
  const at::Tensor distances = offsets.select(2, 0) + offsets.select(2, 1);  // boxes x anchors
  std::vector<at::Tensor> nearest;
  int64_t first = 0;
  for (const AnchorGrid& grid : grids) {
    const at::Tensor level = distances.narrow(1, first, grid.count());
    const int64_t count = std::min<int64_t>(9, grid.count());
    nearest.push_back(std::get<1>(level.topk(count, 1, /*largest=*/false)) + first);
    first += grid.count();
  }
  const at::Tensor indices = at::cat(nearest, 1);          // boxes x candidates
  const at::Tensor candidates = anchors.index({indices});  // boxes x candidates x 4
  const at::Tensor ious = box_iou(each, candidates);
  const at::Tensor bar =
      at::minimum(ious.mean(1) + ious.std(at::IntArrayRef{1}), ious.amax(1)).unsqueeze(1);
  const at::Tensor middle = centres(candidates);
  const at::Tensor inside = (middle > top_left(each)).logical_and(middle < bottom_right(each));
  const at::Tensor claims = ious * (ious >= bar).logical_and(inside.all(2));
  const auto [best, box] = at::zeros_like(distances).scatter_(1, indices, claims).max(0);
  return at::where(best > 0, box, kBackground);
}

at::Tensor cross_entropy(const at::Tensor& logits, const at::Tensor& targets) {
  return at::binary_cross_entropy_with_logits(logits, targets, {}, {}, at::Reduction::None);
}

/// Cross-entropy that fades as a score nears its target: gamma is 2.
at::Tensor focal(const at::Tensor& logits, const at::Tensor& targets) {
  return cross_entropy(logits, targets) * (logits.sigmoid() - targets).square();
}

}  // namespace

NamedTensors standard_losses(const DenseOutputs& outputs, const Batch& batch) {
  const std::span examples = batch.examples;
  constexpr double kAlpha = 0.25;
  const at::Tensor anchors = to_tensor(outputs.grids).to(outputs.logits.device());
  const auto logits = outputs.logits.unbind();
  const auto deltas = outputs.deltas.unbind();
  std::vector<at::Tensor> class_losses;
  std::vector<at::Tensor> box_losses;
  for (size_t i = 0; i < examples.size(); ++i) {
    const Truth truth(examples[i].objects, anchors.device());
    const at::Tensor matches = match_by_iou(truth.boxes, anchors, {0.4, 0.5});
    const Positives positives(matches, truth);
    const int64_t count = std::max<int64_t>(1, positives.anchors.size(0));

    at::Tensor targets = at::zeros_like(logits[i]);
    targets.index_put_({positives.anchors, positives.labels}, 1);
    const at::Tensor weights =
        at::where(targets > 0, kAlpha, 1 - kAlpha) * (matches != kIgnored).unsqueeze(1);
    class_losses.push_back((focal(logits[i], targets) * weights).sum() / count);
    const at::Tensor wanted = outputs.coder.encode(positives.boxes, positives.pick(anchors));
    box_losses.push_back((positives.pick(deltas[i]) - wanted).abs().sum() / count);
  }
  const double images = batch.total(std::ssize(examples));
  return {{"classification", at::stack(class_losses).sum() / images},
          {"bbox_regression", at::stack(box_losses).sum() / images}};
}

NamedTensors light_losses(const DenseOutputs& outputs, const Batch& batch) {
  const std::span examples = batch.examples;
  constexpr double kWeight = 2;
  const at::Tensor anchors = to_tensor(outputs.grids).to(outputs.logits.device());
  const auto deltas = outputs.deltas.unbind();
  const at::Tensor targets = at::zeros_like(outputs.logits);
  std::vector<at::Tensor> box_losses;
  for (int64_t i = 0; i < std::ssize(examples); ++i) {
    const Truth truth(examples[i].objects, anchors.device());
    const Positives positives(match_adaptively(truth.boxes, anchors, outputs.grids), truth);
    const at::Tensor boxes =
        outputs.coder.decode(positives.pick(deltas[i]), positives.pick(anchors));
    targets[i].index_put_({positives.anchors, positives.labels},
                          box_iou(boxes.detach(), positives.boxes));
    box_losses.push_back(1 - generalised_iou(boxes, positives.boxes));
  }
  const at::Tensor box_loss = at::cat(box_losses);
  // The floor keeps a batch with few boxes or none from outweighing the others.
  const double floor = 4 * batch.total(std::ssize(examples));
  const double count = std::max(batch.total(box_loss.size(0)), floor);
  return {{"classification", focal(outputs.logits, targets).sum() * (kWeight / count)},
          {"bbox_regression", box_loss.sum() * (kWeight / count)}};
}

}  // namespace firesight
