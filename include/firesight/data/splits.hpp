/// Which split of a dataset is trained on, validated on or scored. Training, `configure` and all
/// scoring apply this rule themselves, so a dataset with splits may be given whole.
///
/// A dataset with one split, such as a `subset`, is used whole, whatever that split is called.
/// Case does not count, and "training", "valid", "validation" and "testing" are understood.
///
/// Any thread may call these functions.
#pragma once

#include "firesight/data/dataset.hpp"

namespace firesight {

/// "train", or else all but "val" and "test". Throws UsageError if that leaves nothing.
FIRESIGHT_API Dataset training_split(const Dataset& data);

/// The "val" that stands beside the training split, if there is one.
FIRESIGHT_API std::optional<Dataset> validation_split(const Dataset& data);

/// "val", or else "test", or else all but "train".
FIRESIGHT_API Dataset scored_split(const Dataset& data);

/// The indices of the images of `scored_split`, ascending.
FIRESIGHT_API std::vector<int64_t> scored_images(const Dataset& data);

}  // namespace firesight
