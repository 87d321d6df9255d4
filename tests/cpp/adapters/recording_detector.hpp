/// A detector that tells which pixels it was given, and from where.
#pragma once

#include <cstring>

#include "firesight/detector.hpp"

namespace made {

struct RecordingDetector final : firesight::Detector {
  RecordingDetector() : Detector({{"smoke"}, {1}}) {}

  [[nodiscard]] firesight::Detections predict(const Query& query) const override {
    address = query.image.data;
    image = firesight::Image(query.image);
    reference = std::optional<firesight::Image>(query.reference);
    threshold = query.threshold;
    return {};
  }

  mutable const uint8_t* address = nullptr;
  mutable firesight::Image image;
  mutable std::optional<firesight::Image> reference;
  mutable float threshold = 0;
};

inline bool same_pixels(const firesight::ImageView& a, const firesight::ImageView& b) {
  bool same = a.size == b.size;
  for (int y = 0; same && y < a.size.height; ++y)
    same = std::memcmp(a.row(y), b.row(y), size_t{3} * a.size.width) == 0;
  return same;
}

}  // namespace made
