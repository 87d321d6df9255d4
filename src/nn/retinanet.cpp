#include "nn/retinanet.hpp"

#include "core/fail.hpp"
#include "nn/input.hpp"
#include "nn/retinanet_loss.hpp"

namespace firesight {
namespace {

constexpr size_t kCandidatesPerLevel = 1000;
constexpr double kPrior = 0.01;  // every anchor's score before training

ConvSpec last_layer(const Architecture& architecture, int64_t numbers, double bias) {
  const int64_t anchors = architecture.form == "standard" ? 9 : 1;
  return {.in = architecture.channels,
          .out = anchors * numbers,
          .last = true,
          .init_gain = 0.24,
          .init_bias = bias};
}

double logit(double probability) { return std::log(probability / (1 - probability)); }

/// The best logits that reach `floor`, each with its position.
std::vector<std::pair<float, int64_t>> candidates(const at::Tensor& logits, float floor) {
  const at::Tensor flat = logits.cpu().contiguous();
  const std::span values(flat.const_data_ptr<float>(), flat.numel());
  std::vector<std::pair<float, int64_t>> found;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] < floor) continue;
    if (std::isnan(values[i])) fail("the model gave a score that is not a number");
    found.emplace_back(values[i], i);
  }
  if (found.size() > kCandidatesPerLevel) {
    std::ranges::partial_sort(found, found.begin() + kCandidatesPerLevel, std::greater{});
    found.resize(kCandidatesPerLevel);
  }
  return found;
}

}  // namespace

RetinaNet::RetinaNet(const Architecture& architecture, int64_t classes, Layers layers)
    : Network(std::move(layers)),
      architecture_(architecture),
      standard_(architecture.form == "standard"),
      classes_(classes),
      coder_{standard_ ? 1.0 : 2.0},
      backbone_(this->layers(), architecture.backbone),
      pyramid_(this->layers(), backbone_.channels(), architecture.channels,
               architecture.first_level, architecture.last_level),
      class_tower_(this->layers(), "head.classification_head", "cls_logits",
                   architecture.class_convs, last_layer(architecture, classes, logit(kPrior)),
                   classes),
      box_tower_(this->layers(), "head.regression_head", "bbox_reg", architecture.box_convs,
                 last_layer(architecture, 4, 0), 4) {}

RetinaNet::Features RetinaNet::features(std::span<const ImageView> images,
                                        at::ScalarType type) const {
  Features result{pyramid_(backbone_(input(images, type))), {}};
  int level = architecture_.first_level;
  for (const Activation& map : result.levels) {
    result.grids.push_back(
        standard_ ? AnchorGrid::standard(level, map.height(), map.width(), canvas_size(images))
                  : AnchorGrid::light(level, map.height(), map.width()));
    ++level;
  }
  return result;
}

NamedTensors RetinaNet::losses(std::span<const Example> batch, at::ScalarType type) const {
  std::vector<ImageView> images;
  for (const Example& example : batch) images.push_back(example.image);
  const auto [levels, grids] = features(images, type);
  const DenseOutputs dense{class_tower_(levels), box_tower_(levels), grids, coder_};
  return standard_ ? standard_losses(dense, batch) : light_losses(dense, batch);
}

NamedTensors RetinaNet::outputs(const ImageView& image) const {
  const auto [levels, grids] = features({&image, 1});
  return {{"logits", class_tower_(levels)[0]},
          {"deltas", box_tower_(levels)[0]},
          {"anchors", to_tensor(grids)}};
}

// Scores come first, so that the box tower runs only where a score passed: on most frames, nowhere.
Detections RetinaNet::predict(const ImageView& image, float threshold) const {
  const auto [levels, grids] = features({&image, 1});
  const auto floor = static_cast<float>(std::min(logit(threshold), 16.0) - 1e-3);
  Detections found;
  std::vector<Box> anchors;
  std::vector<at::Tensor> deltas;
  for (size_t level = 0; level < levels.size(); ++level) {
    std::vector<int64_t> chosen;
    for (const auto& [value, position] : candidates(class_tower_(levels[level]), floor)) {
      const float score = 1 / (1 + std::exp(-value));
      if (score < threshold) continue;
      chosen.push_back(position / classes_);
      anchors.push_back(grids[level].at(chosen.back()));
      found.push_back({{}, score, static_cast<int>(position % classes_)});
    }
    if (!chosen.empty()) deltas.push_back(box_tower_.at(levels[level], chosen));
  }
  if (found.empty()) return found;

  const at::Tensor boxes = coder_.decode(at::cat(deltas), to_tensor(anchors)).contiguous();
  const auto* box = static_cast<const Box*>(boxes.const_data_ptr());
  for (Detection& detection : found) detection.box = intersection(*box++, image.size.bounds());
  std::erase_if(found, [](const Detection& detection) { return detection.box.area() <= 0; });
  return nms(std::move(found), architecture_.nms_iou);
}

}  // namespace firesight
