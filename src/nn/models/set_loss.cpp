#include "nn/models/set_loss.hpp"

#include <fmt/format.h>

#include "firesight/assignment.hpp"
#include "nn/layers/matching.hpp"

namespace firesight {
namespace {

constexpr double kL1Weight = 5;
constexpr double kGiouWeight = 2;
constexpr double kNoObjectWeight = 0.1;

/// For each layer, image and query: the index of its box among all of the batch, or kBackground.
at::Tensor match_queries(const at::Tensor& logits, const at::Tensor& boxes, const Truth& truth,
                         const Batch& batch) {
  const at::Tensor scores = logits.detach().softmax(3).cpu();
  const at::Tensor guesses = boxes.detach().cpu().unsqueeze(3);
  const at::Tensor matches = at::full(logits.sizes().slice(0, 3), kBackground, at::kLong);
  auto cells = matches.accessor<int64_t, 3>();
  int64_t first = 0;
  for (int64_t image = 0; image < logits.size(1); ++image) {
    const int64_t count = std::ssize(batch.examples[image].objects);
    if (count == 0) continue;
    const at::Tensor guess = guesses.select(1, image);
    const at::Tensor wanted = truth.boxes.narrow(0, first, count);
    const at::Tensor cost =
        kL1Weight * (guess - to_centre_form(wanted)).abs().sum(3) -
        kGiouWeight * generalised_iou(to_corners(guess), wanted) -
        scores.select(1, image).index_select(2, truth.labels.narrow(0, first, count));
    // A diverged network gets any match; its loss then stops the run.
    const at::Tensor finite = cost.nan_to_num().to(at::kDouble).contiguous();
    for (int64_t layer = 0; layer < logits.size(0); ++layer) {
      const std::span costs(finite[layer].const_data_ptr<double>(), finite[layer].numel());
      for (const auto& [query, box] :
           assign(costs, static_cast<int>(logits.size(2)), static_cast<int>(count))) {
        cells[layer][image][query] = first + box;
      }
    }
    first += count;
  }
  return matches;
}

}  // namespace

NamedTensors set_losses(const at::Tensor& logits, const at::Tensor& boxes, const Batch& batch) {
  const int64_t layers = logits.size(0);
  const int64_t queries = logits.size(2);
  const int64_t no_object = logits.size(3) - 1;
  Detections objects;  // of all images, each in shares of its own
  int64_t pairs = 0;
  for (const auto& [image, own, change] : batch.examples) {
    const Box bounds = image.size.bounds();
    for (const auto& [box, score, label] : own) {
      objects.push_back({box.scaled(1 / bounds.x2, 1 / bounds.y2), score, label});
    }
    pairs += std::min(queries, std::ssize(own));
  }
  const at::Tensor matches = match_queries(logits, boxes, {objects, at::kCPU}, batch);
  const Positives positives(matches.flatten().to(logits.device()), {objects, logits.device()});

  const at::Tensor labels = at::full({matches.numel()}, no_object, positives.labels.options())
                                .index_copy_(0, positives.anchors, positives.labels);
  const at::Tensor entropy =
      at::cross_entropy_loss(logits.flatten(0, 2), labels, {}, at::Reduction::None) *
      at::where(labels == no_object, kNoObjectWeight, 1.0);
  const at::Tensor guess = positives.pick(boxes.flatten(0, 2));
  const at::Tensor l1 = (guess - to_centre_form(positives.boxes)).abs().sum(1);
  const at::Tensor giou = 1 - generalised_iou(to_corners(guess), positives.boxes);

  const double matched = batch.total(pairs);
  const double weight =
      matched + kNoObjectWeight * (batch.total(logits.size(1) * queries) - matched);
  const double count = std::max(batch.total(std::ssize(objects)), 1.0);
  const NamedTensors by_layer{
      {"loss_ce", entropy.view({layers, -1}).sum(1) / weight},
      {"loss_bbox", l1.view({layers, pairs}).sum(1) * (kL1Weight / count)},
      {"loss_giou", giou.view({layers, pairs}).sum(1) * (kGiouWeight / count)}};
  NamedTensors result;
  for (const auto& [name, values] : by_layer) {
    for (int64_t layer = 0; layer < layers; ++layer) {
      result[layer + 1 == layers ? name : fmt::format("{}_{}", name, layer)] = values[layer];
    }
  }
  return result;
}

}  // namespace firesight
