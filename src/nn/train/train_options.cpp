#include "nn/train/train_options.hpp"

#include "base/fail.hpp"
#include "nn/models/model_json.hpp"

namespace firesight {

TrainOptions TrainOptions::resolved() const {
  TrainOptions all = *this;
  const std::optional<Model>& source = start ? start : transfer;
  all.architecture = architecture.value_or(source ? source->architecture() : Architecture{});
  const bool detr = all.architecture->form == "detr";
  const bool two_stage = all.architecture->form == "faster-rcnn";
  all.learning_rate = learning_rate.value_or(detr ? 1e-4 : two_stage ? 2e-4 : 1e-3);
  all.backbone_rate = backbone_rate.value_or(detr ? 0.1 : 0.15);
  all.weight_decay = weight_decay.value_or(detr ? 1e-4 : 0.05);
  all.max_gradient_norm = max_gradient_norm.value_or(detr ? 0.1 : 10);
  return all;
}

void check_options(const TrainOptions& options, size_t training_sets) {
  if (training_sets == 0) fail<UsageError>("training needs at least one dataset");
  const std::filesystem::path& weights = options.backbone_weights;
  const bool has_weights = !weights.empty() && weights != "auto";
  if (options.start && (options.transfer || (has_weights && weights != "imagenet") ||
                        Json(*options.architecture) != Json(options.start->architecture()))) {
    fail<UsageError>("a model to start from brings its own architecture and weights");
  }
  if (options.transfer && has_weights)
    fail<UsageError>("a transfer takes the place of backbone weights");
  options.architecture->check();
  if (options.configuration.empty() && options.negatives)
    fail<UsageError>("negatives are for a configuration; else list them with the data");
  if (!options.configuration.empty() && training_sets != 1)
    fail<UsageError>("a configuration is made from one training set");
  check_range("epochs", options.epochs, 1e-3, 1e6);
  check_range("batch_size", options.batch_size, 1, 4096);
  check_range("learning_rate", *options.learning_rate, 1e-9, 1e9);
  check_range("backbone_rate", *options.backbone_rate, 0, 10);
  check_range("weight_decay", *options.weight_decay, 0, 10);
  check_range("max_gradient_norm", *options.max_gradient_norm, 1e-9, 1e9);
  check_range("frozen_stages", options.frozen_stages, -1, 4);
  check_range("validations", options.validations, 1, 1e6);
  check_range("max_false_alarm_rate", options.max_false_alarm_rate, 0, 1);
  check_range("checkpoint_seconds", options.checkpoint_seconds, 0, 1e9);
  check_range("zoom", options.augment.zoom, 1, 8);
  check_range("colour", options.augment.colour, 0, 3);
  check_range("mosaic", options.augment.mosaic, 0, 1);
  check_range("blend", options.augment.blend, 0, 1);
  check_range("paired", options.augment.paired, 0, 1);
  check_range("plumes", options.augment.plumes, 0, 1);
  check_range("transplants", options.augment.transplants, 0, 1);
  check_range("weather", options.augment.weather, 0, 1);
  check_range("mining", options.augment.mining, 0, 0.9);
  check_range("keep", options.keep, 0, 0.99);
  if (options.augment.mining + options.keep > 0 && !options.start) {
    fail<UsageError>("{} needs a model to start from", options.keep > 0 ? "keep" : "mining");
  }
  for (const int side : options.augment.crop_sizes) check_range("a crop size", side, 32, 4096);
  for (const double weight : options.dataset_weights) check_range("a weight", weight, 1e-9, 1e9);
  if (!options.dataset_weights.empty() && options.dataset_weights.size() != training_sets) {
    fail<UsageError>("there are {} training sets, but {} weights for them", training_sets,
                     options.dataset_weights.size());
  }
  const ProcessGroup& team = options.team;
  check_range("the rank", team.rank, 0, team.size - 1);
  if (team.size > 1 && !team.sum) fail<UsageError>("a team needs a function that sums over it");
  if (team.size > options.batch_size) {
    fail<UsageError>("a batch of {} cannot be shared among {} processes", options.batch_size,
                     team.size);
  }
}

Share share_of_batch(const TrainOptions& options) {
  const auto edge = [&](int64_t rank) { return rank * options.batch_size / options.team.size; };
  const int64_t first = edge(options.team.rank);
  return {first, edge(options.team.rank + 1) - first};
}

}  // namespace firesight
