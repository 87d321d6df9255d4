/// What follows from a run's options alone.
#pragma once

#include "firesight/train.hpp"

namespace firesight {

/// Throws UsageError for a value out of range. The options must be resolved.
void check_options(const TrainOptions& options, size_t training_sets);

/// The samples of each batch that fall to this process.
struct Share {
  int64_t first, count;
};

Share share_of_batch(const TrainOptions& options);

}  // namespace firesight
