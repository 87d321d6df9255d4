/// Narrows a dataset, and the predictions on it, to the split that is scored.
#pragma once

#include "base/fail.hpp"
#include "firesight/data/splits.hpp"

namespace firesight {

/// Copies nothing where all is scored. What it is given must outlive it.
class ScoredPart {
 public:
  ScoredPart(const Dataset& truth, const std::vector<Prediction>& predictions)
      : truth_(truth), predictions_(predictions), images_(scored_images(truth)) {
    if (std::ssize(images_) == truth.num_images()) return;
    part_ = scored_split(truth);
    for (Prediction found : predictions) {
      if (found.image < 0 || found.image >= truth.num_images())
        fail("a prediction names an unknown image");
      const auto place = std::ranges::lower_bound(images_, found.image);
      if (place == images_.end() || *place != found.image) continue;
      found.image = place - images_.begin();
      kept_.push_back(found);
    }
  }

  [[nodiscard]] const Dataset& truth() const { return part_ ? *part_ : truth_; }
  [[nodiscard]] const std::vector<Prediction>& predictions() const {
    return part_ ? kept_ : predictions_;
  }
  /// From an index into `truth()` to one into the whole dataset.
  [[nodiscard]] int64_t in_whole(int64_t image) const { return images_[image]; }

 private:
  const Dataset& truth_;
  const std::vector<Prediction>& predictions_;
  std::vector<int64_t> images_;
  std::optional<Dataset> part_;
  std::vector<Prediction> kept_;
};

}  // namespace firesight
