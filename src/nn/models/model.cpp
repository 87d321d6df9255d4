#include "firesight/model.hpp"

#include <numeric>

#include "base/fail.hpp"
#include "firesight/data/dataset.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

/// Whether a tensor belongs to one set of classes, or to one number of objects.
bool is_task_specific(const std::string& name) {
  return std::ranges::any_of(
      std::array{"class_labels_classifier.", "query_position_embeddings.",
                 "roi_heads.box_predictor.", "head.classification_head.cls_logits."},
      [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

Weights uncalibrated(Weights weights) {
  std::erase_if(weights, [](const auto& entry) { return entry.first.ends_with(".range"); });
  return weights;
}

void check_all_used(const Weights& given, const Model& model, const std::string& prefix) {
  for (const auto& [name, tensor] : given) {
    if (name.starts_with(prefix) && !ModelAccess::weights(model).contains(name)) {
      fail("the architecture has no place for the tensor {}", name);
    }
  }
}

void ModelAccess::set_weights(Model& model, Weights weights) {
  const auto network = make_network(model.architecture_, model.class_names_, std::move(weights));
  model.weights_ = std::make_shared<const Weights>(network->layers().weights());
}

Model ModelAccess::assemble(Architecture architecture, std::vector<std::string> class_names,
                            std::vector<int64_t> category_ids, const Weights& weights) {
  try {
    architecture.check();
  } catch (const UsageError& error) {
    fail("{}", error.what());  // the file is at fault, not the call
  }
  if (category_ids.size() != class_names.size()) {
    fail("its class names and category ids differ in number");
  }
  if (std::ranges::all_of(class_names, is_placeholder)) fail("it has no class to report");
  Model model;
  model.architecture_ = std::move(architecture);
  model.class_names_ = std::move(class_names);
  model.category_ids_ = std::move(category_ids);
  set_weights(model, weights);
  check_all_used(weights, model);
  return model;
}

std::unique_ptr<Network> ModelAccess::network(const Model& model, at::Device device) {
  Weights weights = *model.weights_;
  for (auto& [name, tensor] : weights) tensor = tensor.to(device);
  return make_network(model.architecture_, model.class_names_, std::move(weights));
}

ReportedClasses::ReportedClasses(const Model& model) {
  for (size_t i = 0; i < model.class_names().size(); ++i) {
    const bool hidden = is_placeholder(model.class_names()[i]);
    label_of.push_back(hidden ? -1 : static_cast<int>(names.size()));
    if (hidden) continue;
    names.push_back(model.class_names()[i]);
    ids.push_back(model.category_ids()[i]);
  }
}

Detections ReportedClasses::operator()(Detections found) const {
  for (Detection& detection : found) detection.label = label_of[detection.label];
  std::erase_if(found, [](const Detection& detection) { return detection.label < 0; });
  return found;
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
  if (std::ranges::all_of(class_names_, is_placeholder) ||
      category_ids_.size() != class_names_.size()) {
    fail<UsageError>("a model needs at least one class, and one category id for each");
  }
  const auto network =
      make_network(architecture_, class_names_, {}, at::detail::createCPUGenerator(seed));
  weights_ = std::make_shared<const Weights>(network->layers().weights());
}

std::vector<std::string> Model::transfer(const Model& source) {
  if (source.architecture_.backbone != architecture_.backbone) {
    fail<UsageError>("weights with a {} do not transfer to a {}", source.architecture_.backbone,
                     architecture_.backbone);
  }
  Weights weights = uncalibrated(*weights_);
  std::vector<std::string> reset;
  for (auto& [name, tensor] : weights) {
    const auto theirs = source.weights_->find(name);
    if (is_task_specific(name) || theirs == source.weights_->end() ||
        theirs->second.sizes() != tensor.sizes()) {
      reset.push_back(name);
    } else {
      tensor = theirs->second;
    }
  }
  architecture_.batch_norm_eps = source.architecture_.batch_norm_eps;
  architecture_.norm_between_layers = source.architecture_.norm_between_layers;
  ModelAccess::set_weights(*this, std::move(weights));
  if (source.provenance.contains("credit")) provenance["credit"] = source.provenance.at("credit");
  return reset;
}

int64_t Model::num_parameters() const {
  const auto network = ModelAccess::network(*this);
  int64_t count = 0;
  for (const Trainable& tensor : network->layers().trainables()) {
    if (tensor.stage > 1 && !tensor.batch_norm) count += weights_->at(tensor.name).numel();
  }
  return count;
}

}  // namespace firesight
