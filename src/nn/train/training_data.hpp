/// The sets of one training run, with their classes matched by name.
#pragma once

#include "firesight/train.hpp"

namespace firesight {

struct TrainingData {
  /// Every set has these classes. Training sets keep only the boxes that can be learnt.
  std::vector<Dataset> training, validation;
  std::vector<std::string> class_names;
  std::vector<int64_t> category_ids;
  int64_t flat_boxes = 0;

  /// `resumed` is the `fingerprint` of the run that is to go on, or "" for a new one. Throws Error
  /// where there is nothing to learn or nothing to score.
  TrainingData(const std::vector<Dataset>& training_sets,
               const std::vector<Dataset>& validation_sets, const TrainOptions& options,
               const std::string& resumed);

  /// Reads every image, so that a bad one stops the run now and not hours in.
  void check_images(const ImageLoader& load_image, int threads,
                    const ProgressCallback& progress) const;
  [[nodiscard]] int64_t training_images() const;
  /// Changes with any file name or box, but not when the folder moves.
  [[nodiscard]] std::string fingerprint() const;
  /// Changes with the pictures too, which it reads.
  [[nodiscard]] std::string content_digest(const ProgressCallback& progress) const;
};

}  // namespace firesight
