/// Finds the image and class that a COCO record points at.
#pragma once

#include <unordered_map>

#include "base/json.hpp"
#include "firesight/data/dataset.hpp"

namespace firesight {

inline Json to_json(const ImageId& id) {
  return std::visit([](const auto& value) { return Json(value); }, id);
}

class CocoIndex {
 public:
  explicit CocoIndex(const Dataset& data) {
    for (const LabelledImage& image : data.images) {
      if (!images_.emplace(image.id, std::ssize(images_)).second)
        fail("two images have the id {}", dump_json(to_json(image.id)));
    }
    for (const int64_t id : data.category_ids) {
      if (id >= 0 && id < kSmallIds) small_[id] = static_cast<int>(labels_.size()) + 1;
      labels_.emplace(id, static_cast<int>(labels_.size()));
    }
  }

  [[nodiscard]] int64_t image(const ImageId& id) const {
    const auto found = images_.find(id);
    if (found == images_.end()) fail("no image has the id {}", dump_json(to_json(id)));
    return found->second;
  }

  [[nodiscard]] int label(int64_t id) const {
    if (id >= 0 && id < kSmallIds && small_[id] > 0) return small_[id] - 1;
    const auto found = labels_.find(id);
    if (found == labels_.end()) fail("no category has the id {}", id);
    return found->second;
  }

 private:
  static constexpr int64_t kSmallIds = 2048;

  std::unordered_map<ImageId, int64_t> images_;
  std::unordered_map<int64_t, int> labels_;
  std::array<int, kSmallIds> small_{};  ///< 1 + the label, for the usual ids.
};

}  // namespace firesight
