/// What a picture looks like from afar: enough to tell repeats and near repeats.
///
/// Making one throws what `ImageView::check` throws. It never changes, so threads may share it.
#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "firesight/base/image.hpp"

namespace firesight {

class FIRESIGHT_API PerceptualHash {
 public:
  /// Pictures this close in `hash` are taken for the same view.
  static constexpr size_t kSameView = 31;

  explicit PerceptualHash(const ImageView& image);

  /// The signs of its 16 x 16 slowest cosine waves, which outlast resizing, compression and changes
  /// of exposure. Nothing for a picture without detail, which would match every other such.
  [[nodiscard]] const std::optional<std::bitset<256>>& hash() const { return hash_; }
  /// The most that one of 64 x 64 patches differs in brightness, from 0 to 255. It shows a small
  /// plume, which the hash does not.
  [[nodiscard]] float change(const PerceptualHash& other) const;

 private:
  std::vector<float> patches_;
  std::optional<std::bitset<256>> hash_;
};

}  // namespace firesight
