// A model's inner values as arrays: raw outputs, losses, gradients and attention.
#include <numeric>

#include "base/fail.hpp"
#include "nn/kernels/input.hpp"
#include "nn/models/detr.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

FloatArray to_array(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.contiguous();
  const auto* values = flat.const_data_ptr<float>();
  return {flat.sizes().vec(), {values, values + flat.numel()}};
}

void check_batch(const std::vector<Example>& batch, size_t classes) {
  if (batch.empty()) fail<UsageError>("a batch needs at least one image");
  for (const Example& example : batch) {
    for (const Detection& object : example.objects) {
      check_range("a label", object.label, 0, static_cast<double>(classes) - 1);
      if (!(object.box.area() > 0)) fail<UsageError>("a box needs x1 < x2 and y1 < y2");
    }
  }
}

/// The rows of the encoder's attention that belong to the cells under the points.
at::Tensor under(const at::Tensor& encoder, const std::vector<std::array<float, 2>>& points,
                 Size image) {
  std::vector<at::Tensor> maps;
  for (const auto& [x, y] : points) {
    const auto cell = [](double at, int pixels, int64_t cells) {
      return std::min(cells - 1, static_cast<int64_t>(at / pixels * static_cast<double>(cells)));
    };
    maps.push_back(
        encoder[cell(y, image.height, encoder.size(0))][cell(x, image.width, encoder.size(1))]);
  }
  return at::stack(maps);
}

}  // namespace

std::map<std::string, FloatArray> Model::outputs(const ImageView& image) const {
  const c10::InferenceMode inference;
  const auto network = ModelAccess::network(*this);
  network->prepare_for_inference();
  std::map<std::string, FloatArray> arrays;
  for (const auto& [name, tensor] : network->outputs(network->input(image), image.size))
    arrays[name] = to_array(tensor);
  return arrays;
}

std::map<std::string, double> Model::losses(const std::vector<Example>& batch) const {
  check_batch(batch, class_names_.size());
  const c10::NoGradGuard no_grad;
  std::map<std::string, double> values;
  for (const auto& [name, loss] : ModelAccess::network(*this)->losses({batch})) {
    values[name] = loss.item<double>();
  }
  return values;
}

std::map<std::string, FloatArray> Model::gradients(const std::vector<Example>& batch) const {
  check_batch(batch, class_names_.size());
  const c10::AutoGradMode gradients(true);
  Weights weights = uncalibrated(*weights_);
  for (auto& [name, tensor] : weights) tensor = tensor.clone();
  const auto network = make_network(architecture_, class_names_, weights);
  const std::vector<Trainable>& trainables = network->layers().trainables();
  for (const Trainable& tensor : trainables) weights.at(tensor.name).set_requires_grad(true);
  sum_of(network->losses({batch})).backward();
  std::map<std::string, FloatArray> arrays;
  for (const Trainable& tensor : trainables)
    arrays[tensor.name] = to_array(weights.at(tensor.name).grad());
  return arrays;
}

Attention Model::attention(const ImageView& image, const std::vector<std::array<float, 2>>& points,
                           std::optional<float> min_score) const {
  if (architecture_.form != "detr") {
    fail<UsageError>("only DETR has attention, and this model is a {}", architecture_.network());
  }
  if (!points.empty() && architecture_.encoder_layers == 0) {
    fail<UsageError>("this DETR has no encoder layers, so points attend to nothing");
  }
  for (const auto& [x, y] : points) {
    check_range("a point's x", x, 0, image.size.width);
    check_range("a point's y", y, 0, image.size.height);
  }
  check_range("threshold", min_score.value_or(threshold), 0, 1);

  const c10::InferenceMode inference;
  const auto network = ModelAccess::network(*this);
  network->prepare_for_inference();
  const auto& detr = static_cast<const Detr&>(*network);
  const NamedTensors seen = detr.attention(resize(image, architecture_.input_size(image.size)));
  const Detections all =
      ReportedClasses(*this)(detr.by_query(seen.at("logits"), seen.at("boxes"), image.size));
  std::vector<int64_t> queries(all.size());
  std::iota(queries.begin(), queries.end(), 0);
  std::erase_if(queries, [&](int64_t i) { return all[i].score < min_score.value_or(threshold); });
  std::ranges::stable_sort(queries, std::greater{}, [&](int64_t i) { return all[i].score; });

  Attention result;
  for (const int64_t i : queries) {
    result.detections.push_back(
        {intersection(all[i].box, image.size.bounds()), all[i].score, all[i].label});
  }
  const at::Tensor& decoder = seen.at("decoder");
  result.decoder = to_array(decoder.index_select(0, at::tensor(queries, at::kLong)));
  result.encoder = to_array(points.empty() ? decoder.narrow(0, 0, 0)
                                           : under(seen.at("encoder"), points, image.size));
  return result;
}

}  // namespace firesight
