#include "nn/models/faster_rcnn.hpp"

#include <numbers>

#include "nn/layers/matching.hpp"
#include "nn/layers/roi_align.hpp"

namespace firesight {
namespace {

using std::numbers::sqrt2;

constexpr size_t kLevels = 5;
constexpr int64_t kShapes = 3;
constexpr int64_t kHidden = 1024;
constexpr float kProposalIou = 0.7F;
constexpr BoxCoder kAnchorCoder{};
constexpr BoxCoder kRegionCoder{10, 5};

ConvSpec final_layer(int64_t in, int64_t out, double deviation, Tolerates tolerates) {
  return {.in = in,
          .out = out,
          .kernel = 1,
          .last = true,
          .init_gain = deviation * std::sqrt(static_cast<double>(in)),
          .tolerates = tolerates};
}

std::vector<AnchorGrid> grids(const Activations& trunk, Size canvas) {
  std::vector<AnchorGrid> result;
  result.reserve(kLevels);
  for (size_t i = 0; i < kLevels; ++i) {
    result.push_back(AnchorGrid::proposing(static_cast<int>(i) + 2, trunk[i].height(),
                                           trunk[i].width(), canvas));
  }
  return result;
}

/// The objectness (part 1) or the deltas (part 2) of all levels, as N x anchors x numbers.
at::Tensor joined(const Activations& trunk, size_t part) {
  std::vector<at::Tensor> levels;
  levels.reserve(kLevels);
  for (size_t i = 0; i < kLevels; ++i) levels.push_back(trunk[part * kLevels + i].values);
  return at::cat(levels, 1);
}

/// The best `count` regions of one image: the best anchors of each level, moved, and thinned within
/// their level.
at::Tensor propose(const Activations& trunk, int64_t index, Size image, Size canvas, int count) {
  const c10::NoGradGuard no_grad;
  const at::Device device = trunk.front().values.device();
  const std::vector<AnchorGrid> grid = grids(trunk, canvas);
  Detections all;
  for (size_t level = 0; level < kLevels; ++level) {
    const std::vector<Candidate> best = candidates(trunk[kLevels + level].values[index],
                                                   -std::numeric_limits<float>::infinity(), count);
    std::vector<Box> anchors;
    std::vector<int64_t> rows;
    for (const Candidate& candidate : best) {
      anchors.push_back(grid[level].at(candidate.position));
      rows.push_back(candidate.position);
    }
    const at::Tensor deltas =
        trunk[2 * kLevels + level].values[index].index_select(0, at::tensor(rows).to(device));
    const std::vector<Box> moved = to_boxes(kAnchorCoder.decode(deltas.cpu(), to_tensor(anchors)));
    Detections found;
    for (size_t i = 0; i < best.size(); ++i) {
      const Box box = intersection(moved[i], image.bounds());
      if (box.width() >= 1e-3F && box.height() >= 1e-3F) found.push_back({box, best[i].logit});
    }
    std::ranges::copy(nms(std::move(found), kProposalIou, count), std::back_inserter(all));
  }
  sort_by_score(all);
  all.resize(std::min<size_t>(all.size(), count));
  // The second stage needs a region even where every proposal fell outside the image.
  if (all.empty()) all.push_back({image.bounds()});
  std::vector<Box> boxes;
  std::ranges::transform(all, std::back_inserter(boxes), &Detection::box);
  return to_tensor(boxes).to(device);
}

at::Tensor box_loss(const at::Tensor& deltas, const at::Tensor& wanted) {
  return at::smooth_l1_loss(deltas, wanted, at::Reduction::Sum, 1.0 / 9);
}

std::optional<at::Generator> generator_of(const Batch& batch, int64_t index) {
  return batch.generators.empty() ? std::nullopt : std::optional(batch.generators[index]);
}

/// Each image has 256 anchors drawn, up to half of them on a box.
NamedTensors anchor_losses(const Activations& trunk, Size canvas, const Batch& batch) {
  const auto objectness = joined(trunk, 1).squeeze(2).unbind();
  const auto deltas = joined(trunk, 2).unbind();
  const at::Tensor anchors = to_tensor(grids(trunk, canvas)).to(deltas.front().device());
  std::vector<at::Tensor> class_losses;
  std::vector<at::Tensor> box_losses;
  int64_t drawn = 0;
  for (int64_t i = 0; i < std::ssize(batch.examples); ++i) {
    const Truth truth(batch.examples[i].objects, anchors.device());
    const at::Tensor matches = sample_matches(match_by_iou(truth.boxes, anchors, {0.3, 0.7}), 256,
                                              0.5, generator_of(batch, i));
    const at::Tensor kept = (matches != kIgnored).nonzero().flatten();
    drawn += kept.size(0);
    class_losses.push_back(at::binary_cross_entropy_with_logits(
        objectness[i].index_select(0, kept), (matches.index_select(0, kept) >= 0).to(at::kFloat),
        {}, {}, at::Reduction::Sum));
    const Positives positives(matches, truth);
    box_losses.push_back(box_loss(positives.pick(deltas[i]),
                                  kAnchorCoder.encode(positives.boxes, positives.pick(anchors))));
  }
  const double count = batch.total(drawn);
  return {{"loss_objectness", at::stack(class_losses).sum() / count},
          {"loss_rpn_box_reg", at::stack(box_losses).sum() / count}};
}

}  // namespace

FasterRcnn::FasterRcnn(const Architecture& architecture, int64_t classes, Layers layers)
    : Network(architecture, std::move(layers)),
      backbone_(this->layers(), architecture.backbone),
      pyramid_(this->layers(), backbone_.channels(), architecture.channels, 2, 5) {
  Layers& all = this->layers();
  const int64_t width = architecture.channels;
  shared_ =
      all.add("rpn.head.conv.0.0", {.in = width, .out = width, .relu = true, .init_gain = 0.5});
  objectness_ = all.add("rpn.head.cls_logits", final_layer(width, kShapes, 0.01, Tolerates::kInt8));
  anchor_deltas_ =
      all.add("rpn.head.bbox_pred", final_layer(width, 4 * kShapes, 0.01, Tolerates::kInt8));
  fc6_ = all.add_linear("roi_heads.box_head.fc6", {.in = width * kRoiSide * kRoiSide,
                                                   .out = kHidden,
                                                   .relu = true,
                                                   .init_gain = 0.6,
                                                   .tolerates = Tolerates::kHalf});
  fc7_ = all.add_linear("roi_heads.box_head.fc7", {.in = kHidden,
                                                   .out = kHidden,
                                                   .relu = true,
                                                   .init_gain = sqrt2,
                                                   .tolerates = Tolerates::kHalf});
  class_scores_ = all.add_linear("roi_heads.box_predictor.cls_score",
                                 final_layer(kHidden, classes + 1, 0.01, Tolerates::kFloat));
  region_deltas_ =
      all.add_linear("roi_heads.box_predictor.bbox_pred",
                     final_layer(kHidden, 4 * (classes + 1), 0.001, Tolerates::kFloat));
}

Activations FasterRcnn::trunk(const Input& input) const {
  Activations result = pyramid_(backbone_(input));
  result.push_back(subsample(result.back()));
  result.resize(3 * kLevels);
  for (size_t i = 0; i < kLevels; ++i) {
    const Activation hidden = (*shared_)(result[i]);
    result[kLevels + i] = {per_anchor((*objectness_)(hidden), 1)};
    result[2 * kLevels + i] = {per_anchor((*anchor_deltas_)(hidden), 4)};
  }
  return result;
}

FasterRcnn::Verdicts FasterRcnn::judge(const Activations& trunk, const at::Tensor& regions,
                                       const at::Tensor& images, at::ScalarType type) const {
  const at::Tensor pooled = roi_align({trunk.data(), kLevels - 1}, regions, images);
  const Activation hidden{(*fc7_)((*fc6_)({pooled.to(type)})).floats()};
  return {(*class_scores_)(hidden).values, (*region_deltas_)(hidden).values.unflatten(1, {-1, 4})};
}

// Each image has 512 regions drawn from its proposals and true boxes, up to a quarter on a box.
NamedTensors FasterRcnn::region_losses(const Activations& trunk, const Batch& batch) const {
  std::vector<at::Tensor> regions;
  std::vector<at::Tensor> images;
  std::vector<at::Tensor> labels;
  std::vector<at::Tensor> wanted;
  for (int64_t i = 0; i < std::ssize(batch.examples); ++i) {
    const Example& example = batch.examples[i];
    const Truth truth(example.objects, device());
    const at::Tensor all = at::cat({propose(trunk, i, example.image.size, canvas(batch.images()),
                                            2 * architecture().proposals),
                                    truth.boxes});
    const at::Tensor matches =
        sample_matches(match_by_iou(truth.boxes, all, {0.5, 0.5, /*best_always=*/false}), 512, 0.25,
                       generator_of(batch, i));
    const at::Tensor kept = (matches != kIgnored).nonzero().flatten();
    const Positives positives(matches.index_select(0, kept), truth);
    regions.push_back(all.index_select(0, kept));
    images.push_back(at::full_like(kept, i));
    labels.push_back(at::zeros_like(kept).index_copy_(0, positives.anchors, positives.labels + 1));
    wanted.push_back(kRegionCoder.encode(positives.boxes, positives.pick(regions.back())));
  }
  const auto [logits, deltas] = judge(trunk, at::cat(regions), at::cat(images), batch.type);
  const at::Tensor label = at::cat(labels);
  const at::Tensor rows = label.nonzero().flatten();
  const double count = batch.total(label.size(0));
  return {
      {"loss_classifier", at::cross_entropy_loss(logits, label, {}, at::Reduction::Sum) / count},
      {"loss_box_reg",
       box_loss(deltas.index({rows, label.index_select(0, rows)}), at::cat(wanted)) / count}};
}

NamedTensors FasterRcnn::losses(const Batch& batch) const {
  Activations features = trunk(input(batch));
  NamedTensors result = anchor_losses(features, canvas(batch.images()), batch);
  // A diverged first stage already shows in its loss. The second must still run, as other
  // processes wait for its counts.
  for (size_t i = kLevels; i < features.size(); ++i) {
    features[i].values = features[i].values.detach().nan_to_num();
  }
  result.merge(region_losses(features, batch));
  return result;
}

NamedTensors FasterRcnn::outputs(const Input& input, Size image) const {
  const Activations features = trunk(input);
  const at::Tensor regions = propose(features, 0, image, canvas(image), architecture().proposals);
  const at::Tensor images = at::zeros({regions.size(0)}, regions.options().dtype(at::kLong));
  const auto [logits, deltas] = judge(features, regions, images, type());
  return {{"objectness", joined(features, 1)[0]},
          {"proposals", regions},
          {"pooled", roi_align({features.data(), kLevels - 1}, regions, images)},
          {"logits", logits},
          {"deltas", deltas}};
}

Detections FasterRcnn::boxes(const Activations& trunk, Size image, float threshold) const {
  const int count = architecture().proposals;
  const at::Tensor regions = propose(trunk, 0, image, canvas(image), count);
  // Each new number of rows would cost oneDNN a compilation.
  const at::Tensor padded = at::constant_pad_nd(regions, {0, 0, 0, count - regions.size(0)});
  const auto [logits, deltas] =
      judge(trunk, padded, at::zeros({count}, regions.options().dtype(at::kLong)), type());
  const at::Tensor scores = logits.narrow(0, 0, regions.size(0)).softmax(1).slice(1, 1);
  const int64_t classes = scores.size(1);
  Detections found;
  std::vector<int64_t> positions;
  for (const auto& [score, position] : candidates(scores, threshold, scores.numel())) {
    found.push_back({{}, score, static_cast<int>(position % classes)});
    positions.push_back(position);
  }
  if (found.empty()) return found;

  const at::Tensor chosen = at::tensor(positions).to(device());
  const at::Tensor rows = chosen.floor_divide(classes);
  const std::vector<Box> corners = to_boxes(kRegionCoder.decode(
      deltas.index({rows, chosen % classes + 1}), regions.index_select(0, rows)));
  for (size_t i = 0; i < found.size(); ++i) found[i].box = corners[i];
  return postprocess(std::move(found), image);
}

}  // namespace firesight
