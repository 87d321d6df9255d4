#include "nn/models/retinanet.hpp"

#include "nn/models/retinanet_loss.hpp"

namespace firesight {
namespace {

constexpr int64_t kCandidatesPerLevel = 1000;
constexpr float kVoteShare = 0.5F;
constexpr double kPrior = 0.01;  // every anchor's score before training

ConvSpec last_layer(const Architecture& architecture, int64_t numbers, double bias,
                    bool on_windows = false) {
  const int64_t anchors = architecture.form == "standard" ? 9 : 1;
  return {.in = architecture.channels,
          .out = anchors * numbers,
          .last = true,
          .init_gain = 0.24,
          .init_bias = bias,
          .on_windows = on_windows};
}

double logit(double probability) { return std::log(probability / (1 - probability)); }

/// Smoke has no edge, so neighbouring anchors disagree on its box, and their mean is better than
/// the surest one. Each candidate votes for the best leader that it overlaps.
Detections voted(Detections leaders, const Detections& candidates, float min_iou, Size image) {
  std::vector<std::vector<Box>> votes(leaders.size());
  for (const auto& [whole, score, label] : candidates) {
    const Box box = intersection(whole, image.bounds());
    const auto leader =
        std::ranges::find_if(leaders, [&box, label = label, min_iou](const Detection& each) {
          return each.label == label && (each.box == box || iou(each.box, box) > min_iou);
        });
    if (leader != leaders.end() && score >= kVoteShare * leader->score)
      votes[leader - leaders.begin()].push_back(box);
  }
  for (size_t i = 0; i < leaders.size(); ++i) {
    if (votes[i].empty()) continue;
    Box sum;
    for (const Box& box : votes[i])
      sum = {sum.x1 + box.x1, sum.y1 + box.y1, sum.x2 + box.x2, sum.y2 + box.y2};
    const float share = 1.F / static_cast<float>(votes[i].size());
    leaders[i].box = intersection(sum.scaled(share, share), image.bounds());
  }
  return leaders;
}

}  // namespace

RetinaNet::RetinaNet(const Architecture& architecture, int64_t classes, Layers layers)
    : Network(architecture, std::move(layers)),
      standard_(architecture.form == "standard"),
      classes_(classes),
      coder_(standard_ ? BoxCoder{} : BoxCoder{2, 2}),
      backbone_(this->layers(), architecture.backbone),
      pyramid_(this->layers(), backbone_.channels(), architecture.channels,
               architecture.first_level, architecture.last_level),
      class_tower_(this->layers(), "head.classification_head", "cls_logits",
                   architecture.class_convs, last_layer(architecture, classes, logit(kPrior)),
                   classes),
      box_tower_(this->layers(), "head.regression_head", "bbox_reg", architecture.box_convs,
                 last_layer(architecture, 4, 0, /*on_windows=*/true), 4) {
  if (architecture.reference) backbone_.add_change_layers(this->layers());
}

std::vector<AnchorGrid> RetinaNet::grids(const Activations& levels, Size canvas) const {
  std::vector<AnchorGrid> result;
  int level = architecture().first_level;
  for (const Activation& map : levels) {
    result.push_back(standard_ ? AnchorGrid::standard(level, map.height(), map.width(), canvas)
                               : AnchorGrid::light(level, map.height(), map.width()));
    ++level;
  }
  return result;
}

NamedTensors RetinaNet::losses(const Batch& batch) const {
  const Activations levels = pyramid_(backbone_(input(batch)));
  const DenseOutputs dense{class_tower_(levels), box_tower_(levels),
                           grids(levels, canvas(batch.images())), coder_};
  return standard_ ? standard_losses(dense, batch) : light_losses(dense, batch);
}

NamedTensors RetinaNet::outputs(const Input& input, Size image) const {
  const Activations levels = pyramid_(backbone_(input));
  return {{"logits", class_tower_(levels)[0]},
          {"deltas", box_tower_(levels)[0]},
          {"anchors", to_tensor(grids(levels, canvas(image)))}};
}

Activations RetinaNet::trunk(const Input& input) const {
  Activations result = pyramid_(backbone_(input));
  for (size_t level = 0, levels = result.size(); level < levels; ++level) {
    result.push_back({class_tower_(result[level])});
  }
  return result;
}

// Scores come first, so that the box tower runs only where a score passed: on most frames, nowhere.
Detections RetinaNet::boxes(const Activations& trunk, Size image, float threshold) const {
  const Activations levels(trunk.begin(), trunk.begin() + std::ssize(trunk) / 2);
  const std::vector<AnchorGrid> grid = grids(levels, canvas(image));
  const auto above = [&](size_t level, float score) {
    const auto floor = static_cast<float>(std::min(logit(score), 16.0) - 1e-3);
    return candidates(trunk[levels.size() + level].values, floor, kCandidatesPerLevel);
  };
  float least = threshold;
  for (size_t level = 0; architecture().voting && least == threshold && level < levels.size();
       ++level) {
    if (!above(level, threshold).empty()) least *= kVoteShare;
  }
  Detections found;
  std::vector<Box> anchors;
  std::vector<at::Tensor> deltas;
  for (size_t level = 0; level < levels.size(); ++level) {
    std::vector<int64_t> chosen;
    for (const auto& [value, position] : above(level, least)) {
      const float score = 1 / (1 + std::exp(-value));
      if (score < least) continue;
      chosen.push_back(position / classes_);
      anchors.push_back(grid[level].at(chosen.back()));
      found.push_back({{}, score, static_cast<int>(position % classes_)});
    }
    if (!chosen.empty()) deltas.push_back(box_tower_.at(levels[level], chosen));
  }
  if (found.empty()) return found;

  const std::vector<Box> corners = to_boxes(coder_.decode(at::cat(deltas), to_tensor(anchors)));
  for (size_t i = 0; i < found.size(); ++i) found[i].box = corners[i];
  if (!architecture().voting) return postprocess(std::move(found), image);
  Detections sure = found;
  std::erase_if(sure, [&](const Detection& each) { return each.score < threshold; });
  return voted(postprocess(std::move(sure), image), found, architecture().nms_iou, image);
}

}  // namespace firesight
