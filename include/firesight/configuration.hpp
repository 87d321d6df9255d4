/// Nemo's seven dataset configurations (Yazdi et al., 2022, Table 2).
///
/// `configure` throws UsageError for an unknown name, or for too few negatives, and Error where
/// collages cannot be made. Any thread may call these functions.
#pragma once

#include "firesight/data/dataset.hpp"

namespace firesight {

struct ConfigureOptions {
  /// Empty images to add. Unset: Nemo's 260, or all there are. For "dg" it counts the collages.
  std::optional<int> count{};
  std::optional<int> collages{};  ///< Unset: Nemo's 116.
  bool merge = false;             ///< As for `fold_classes`.
  uint64_t seed = 0;
};

/// | name | classes        | adds                                                  |
/// | sc   | folded to one  |                                                       |
/// | sce  | folded to one  | empty images                                          |
/// | d    | as they are    |                                                       |
/// | dg   | as they are    | collages                                              |
/// | de   | as they are    | empty images                                          |
/// | dda  | and "dummy"    | empty images, each with a 1 x 1 dummy box inside it   |
/// | dge  | as they are    | collages and empty images                             |
///
/// It is made of the training splits (see splits.hpp) of `data` and `negatives`.
///
/// Empty images are drawn from those of `negatives` that have no boxes. A collage is 2 x 2 pictures
/// in shuffled places: one to three with boxes, unscaled, and the rest empty. It is only a plan
/// until an image loader or `save_dataset` needs its pixels.
FIRESIGHT_API Dataset configure(const Dataset& data, const std::string& name,
                                const Dataset* negatives = nullptr,
                                const ConfigureOptions& options = {});

/// Whether a configuration has one class. Throws UsageError for an unknown name.
FIRESIGHT_API bool is_single_class(const std::string& configuration);

/// Calls every box "smoke", and leaves out placeholders. With `merge`, boxes that touch become
/// their hull, as density labels cut one plume into several.
FIRESIGHT_API Dataset fold_classes(const Dataset& data, bool merge = false);

/// The same for predictions of the classes of `owner`.
FIRESIGHT_API std::vector<Prediction> fold_classes(std::vector<Prediction> predictions,
                                                   const Dataset& owner);

/// The scored split of `data`, and under new ids the images without boxes in that of `negatives`.
FIRESIGHT_API Dataset with_negatives(const Dataset& data, const Dataset& negatives);

}  // namespace firesight
