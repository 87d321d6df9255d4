/// Finds the image that a row of a results file is about. Tools number images in their own ways, so
/// a file name counts for more than an id.
#pragma once

#include <mutex>

#include "data/coco_index.hpp"

namespace firesight {

/// Threads may share one. The dataset and its index must outlive it.
class ImageFinder {
 public:
  ImageFinder(const Dataset& truth, const CocoIndex& index);

  /// `name` may be empty. Throws Error where no image fits, or where several might be meant.
  [[nodiscard]] int64_t find(const ImageId& id, std::string name) const;

 private:
  [[nodiscard]] int64_t by_id(const ImageId& id) const;
  [[nodiscard]] std::vector<int64_t> with_stem(const std::string& stem) const;

  const Dataset& truth_;
  const CocoIndex& index_;
  bool own_ids_;  ///< Whether the labels give the ids. Else the reader counted the images.
  mutable std::once_flag indexed_;
  mutable std::map<std::string, std::vector<int64_t>> by_stem_;
};

}  // namespace firesight
