#include "nn/models/detr.hpp"

#include <fmt/format.h>

#include "firesight/data/dataset.hpp"
#include "nn/layers/anchors.hpp"
#include "nn/models/set_loss.hpp"

namespace firesight {
namespace {

Size size_of(const Activation& map) {
  return {static_cast<int>(map.width()), static_cast<int>(map.height())};
}

/// How many of the cells along a side see the image, when its mask is shrunk by nearest neighbour.
int cells_used(int pixels, int canvas, int cells) {
  const float step = static_cast<float>(canvas) / static_cast<float>(cells);
  int used = 1;
  while (used < cells && static_cast<int>(static_cast<float>(used) * step) < pixels) ++used;
  return used;
}

Tokens tokens_of(const Activation& map, const std::vector<Size>& used) {
  const Size whole = size_of(map);
  const int64_t channels = map.values.size(1);
  const at::Device device = map.values.device();
  const at::Tensor values = map.floats().permute({0, 2, 3, 1}).flatten(1, 2);
  if (std::ranges::all_of(used, [&](Size part) { return part == whole; })) {
    return {values, sine_positions(whole, whole, channels, device), {}};
  }
  std::vector<at::Tensor> positions;
  const at::Tensor real = at::zeros({values.size(0), whole.height, whole.width}, at::kBool);
  for (const Size part : used) {
    real[std::ssize(positions)].narrow(0, 0, part.height).narrow(1, 0, part.width).fill_(true);
    positions.push_back(sine_positions(whole, part, channels, device));
  }
  return {values, at::stack(positions), real.view({values.size(0), 1, 1, -1}).to(device)};
}

}  // namespace

Detr::Detr(const Architecture& architecture, const std::vector<std::string>& class_names,
           Layers layers)
    : Network(architecture, std::move(layers)),
      backbone_(this->layers(), architecture.backbone, architecture.dilated),
      projection_(this->layers().add("input_projection", {.in = backbone_.channels().back(),
                                                          .out = architecture.channels,
                                                          .kernel = 1,
                                                          .last = true,
                                                          .init_gain = 0.6})),
      transformer_(this->layers(), architecture) {
  const auto head = [&](const std::string& name, int64_t out, bool relu) {
    return this->layers().add_linear(name, {.in = architecture.channels,
                                            .out = out,
                                            .relu = relu,
                                            .init_gain = 0.6,
                                            .tolerates = Tolerates::kFloat});
  };
  classifier_ = head("class_labels_classifier", std::ssize(class_names) + 1, false);
  for (int i = 0; i < 3; ++i) {
    box_head_.push_back(
        head(fmt::format("bbox_predictor.layers.{}", i), i < 2 ? architecture.channels : 4, i < 2));
  }
  for (int64_t i = 0; i < std::ssize(class_names); ++i) {
    if (!is_placeholder(class_names[i])) reported_.push_back(i);
  }
}

Activation Detr::features(const Input& input) const {
  return (*projection_)(backbone_(input, 4).back());
}

std::pair<at::Tensor, at::Tensor> Detr::decode(const Activation& map, const std::vector<Size>& used,
                                               const Pass& pass, bool every_layer) const {
  const Activation states{at::stack(transformer_(tokens_of(map, used), pass, every_layer))};
  Activation box = states;
  for (const Conv* layer : box_head_) box = (*layer)(box);
  return {(*classifier_)(states).values, box.values.sigmoid()};
}

NamedTensors Detr::losses(const Batch& batch) const {
  const Activation map = features(input(batch));
  const Size cells = size_of(map);
  const Size whole = canvas(batch.images());
  std::vector<Size> used;
  for (const auto& [image, objects, change] : batch.examples) {
    used.push_back({cells_used(image.size.width, whole.width, cells.width),
                    cells_used(image.size.height, whole.height, cells.height)});
  }
  const Pass pass{batch.type, architecture().dropout, batch.generators};
  const auto [logits, boxes] = decode(map, used, pass, architecture().auxiliary_losses);
  return set_losses(logits, boxes, batch);
}

Activations Detr::trunk(const Input& input) const {
  const auto [logits, boxes] = decode(features(input), {}, {type()}, /*every_layer=*/false);
  return {{logits[0]}, {boxes[0]}};
}

NamedTensors Detr::outputs(const Input& input, Size /*image*/) const {
  const Activations result = trunk(input);
  return {{"logits", result[0].values[0]}, {"boxes", result[1].values[0]}};
}

NamedTensors Detr::attention(const ImageView& image) const {
  const Activation map = features(input(image));
  at::Tensor encoder;
  at::Tensor decoder;
  const Pass pass{.type = type(), .encoder_weights = &encoder, .decoder_weights = &decoder};
  const auto [logits, boxes] = decode(map, {}, pass, /*every_layer=*/false);
  const int64_t rows = map.height();
  const int64_t columns = map.width();
  NamedTensors result{{"logits", logits[0][0]},
                      {"boxes", boxes[0][0]},
                      {"decoder", decoder.view({-1, rows, columns})}};
  if (encoder.defined()) result["encoder"] = encoder.view({rows, columns, rows, columns});
  return result;
}

// Placeholders take part in the softmax, but no query is given to one.
Detections Detr::by_query(const at::Tensor& logits, const at::Tensor& boxes, Size image) const {
  const auto [best, choice] = logits.cpu().softmax(1).index_select(1, at::tensor(reported_)).max(1);
  const auto* score = best.const_data_ptr<float>();
  const auto* label = choice.const_data_ptr<int64_t>();
  Detections found;
  for (const Box& box : to_boxes(to_corners(boxes.cpu()))) {
    check_score(*score);
    found.push_back({box.scaled(image.bounds().x2, image.bounds().y2), *score++,
                     static_cast<int>(reported_[*label++])});
  }
  return found;
}

Detections Detr::boxes(const Activations& trunk, Size image, float threshold) const {
  Detections found = by_query(trunk[0].values[0], trunk[1].values[0], image);
  std::erase_if(found, [&](const Detection& detection) { return detection.score < threshold; });
  return postprocess(std::move(found), image);
}

}  // namespace firesight
