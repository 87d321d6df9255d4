/// A decision on colours, worked out once for all 2^24 of them.
///
/// Making one throws Error for support vectors that are not 8-bit colours. It never changes, so
/// threads may share it.
#pragma once

#include "firesight/base/mask.hpp"
#include "firesight/kernel_sum.hpp"

namespace firesight {

/// The order of an image's three bytes.
enum class Channels : uint8_t { kRgb, kBgr };

/// 2 MiB, with a bit that is set where the decision is <= 0. It differs from the decision only
/// within rounding of zero, and reading it takes the same time for any number of support vectors.
class FIRESIGHT_API ColourTable {
 public:
  /// The support vectors must be 8-bit colours, as RGB / 255.
  explicit ColourTable(const KernelSum& sum, int threads = 0);

  [[nodiscard]] Mask mask(const ImageView& image, Channels channels = Channels::kRgb) const;
  /// Bit `i % 32` of word `i / 32` stands for the colour i = red + 256 green + 65536 blue.
  [[nodiscard]] std::span<const uint32_t> words() const { return words_; }

 private:
  std::vector<uint32_t> words_;
  std::vector<uint32_t> occupied_;  ///< A bit for each 16 x 16 x 16 cube that has one set.
};

}  // namespace firesight
