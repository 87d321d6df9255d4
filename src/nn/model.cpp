#include "firesight/model.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "nn/input.hpp"
#include "nn/model_access.hpp"

namespace firesight {
namespace {

/// A backbone's extremes are rare, so the median image's range serves it with finer steps. Past the
/// backbone the extremes are the objects themselves, and clipping them would lower their scores.
Range range_for(const Conv& conv, std::vector<Range> seen) {
  const size_t rank = conv.spec.stage < kHeadStage ? (seen.size() - 1) / 2 : 0;
  std::ranges::sort(seen, std::less{}, &Range::low);
  const float low = seen[rank].low;
  std::ranges::sort(seen, std::greater{}, &Range::high);
  return {low, seen[rank].high};
}

}  // namespace

Weights uncalibrated(Weights weights) {
  std::erase_if(weights, [](const auto& entry) { return entry.first.ends_with(".range"); });
  return weights;
}

void ModelAccess::set_weights(Model& model, Weights weights) {
  const auto network =
      make_network(model.architecture_, std::ssize(model.class_names_), std::move(weights));
  model.weights_ = std::make_shared<const Weights>(network->layers().weights());
}

std::unique_ptr<Network> ModelAccess::network(const Model& model, at::Device device) {
  Weights weights = *model.weights_;
  for (auto& [name, tensor] : weights) tensor = tensor.to(device);
  return make_network(model.architecture_, std::ssize(model.class_names_), std::move(weights));
}

Model::Model(Architecture architecture, std::vector<std::string> class_names,
             std::vector<int64_t> category_ids, uint64_t seed)
    : architecture_(std::move(architecture)),
      class_names_(std::move(class_names)),
      category_ids_(std::move(category_ids)) {
  architecture_.check();
  if (category_ids_.empty()) {
    category_ids_.resize(class_names_.size());
    std::iota(category_ids_.begin(), category_ids_.end(), 1);
  }
  if (class_names_.empty() || category_ids_.size() != class_names_.size()) {
    fail<UsageError>("a model needs at least one class, and one category id for each");
  }
  const auto network = make_network(architecture_, std::ssize(class_names_), {},
                                    at::detail::createCPUGenerator(seed));
  weights_ = std::make_shared<const Weights>(network->layers().weights());
}

void Model::calibrate(const std::vector<ImageView>& images, const ProgressCallback& progress) {
  if (images.empty()) fail<UsageError>("calibration needs at least one image");
  const c10::NoGradGuard no_grad;
  const auto network = ModelAccess::network(*this);
  network->prepare_for_inference(/*int8=*/false);
  std::deque<Conv>& convs = network->layers().convs();
  std::vector<std::vector<Range>> seen(convs.size(), std::vector<Range>(images.size()));
  for (int64_t i = 0; i < std::ssize(images); ++i) {
    if (progress) progress({"calibrate", i, std::ssize(images), {}});
    for (size_t c = 0; c < convs.size(); ++c) convs[c].observed = &seen[c][i];
    static_cast<void>(
        network->outputs(resize(images[i], architecture_.input_size(images[i].size))));
  }
  Weights weights = *weights_;
  for (size_t c = 0; c < convs.size(); ++c) {
    const Range range = range_for(convs[c], seen[c]);
    weights[convs[c].name + ".range"] = at::tensor({range.low, range.high});
  }
  ModelAccess::set_weights(*this, std::move(weights));
}

bool Model::calibrated() const {
  const auto network = ModelAccess::network(*this);
  return std::ranges::all_of(network->layers().convs(),
                             [](const Conv& conv) { return conv.range.has_value(); });
}

std::map<std::string, FloatArray> Model::outputs(const ImageView& image) const {
  const c10::InferenceMode inference;
  const auto network = ModelAccess::network(*this);
  network->prepare_for_inference(/*int8=*/false);
  std::map<std::string, FloatArray> arrays;
  for (const auto& [name, tensor] : network->outputs(image)) {
    const at::Tensor flat = tensor.contiguous();
    const auto* values = flat.const_data_ptr<float>();
    arrays[name] = {flat.sizes().vec(), {values, values + flat.numel()}};
  }
  return arrays;
}

std::map<std::string, double> Model::losses(const std::vector<Example>& batch) const {
  if (batch.empty()) fail<UsageError>("a batch needs at least one image");
  for (const Example& example : batch) {
    for (const Detection& object : example.objects) {
      check_range("a label", object.label, 0, static_cast<double>(class_names_.size()) - 1);
      if (!(object.box.area() > 0)) fail<UsageError>("a box needs x1 < x2 and y1 < y2");
    }
  }
  const c10::NoGradGuard no_grad;
  std::map<std::string, double> values;
  for (const auto& [name, loss] : ModelAccess::network(*this)->losses(batch, at::kFloat)) {
    values[name] = loss.item<double>();
  }
  return values;
}

}  // namespace firesight
