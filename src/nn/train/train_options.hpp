/// What follows from a run's options alone.
#pragma once

#include "base/json.hpp"
#include "firesight/nn/benchmark.hpp"
#include "firesight/train.hpp"

namespace firesight {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AugmentOptions, crop_sizes, zoom, colour, mosaic,
                                                blend, paired, plumes, transplants, weather, mining)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainOptions, epochs, batch_size, frozen_stages, dataset_weights,
                                   augment, seed, validations, max_false_alarm_rate, keep)

/// Throws UsageError for a value out of range. The options must be resolved.
void check_options(const TrainOptions& options, size_t training_sets);

/// Whether a value of `backbone_weights` is a path, and not one of its words.
bool names_weights_file(const std::filesystem::path& weights);

/// Fetches what resolved options ask for. Then `backbone_weights` is a path or empty.
TrainOptions with_starting_weights(TrainOptions options);

/// The epochs that a run would manage in that time, from the pace of a few steps.
double epochs_in(double minutes, const Dataset& training, const TrainOptions& options,
                 const BenchmarkCallbacks& callbacks);

/// The samples of each batch that fall to this process.
struct Share {
  int64_t first, count;
};

Share share_of_batch(const TrainOptions& options);

}  // namespace firesight
