/// Flame colours against background colours: one SVDD for each, with its kernel sum weighted by its
/// number of pixels. With nu near 1 such a sum is close to a density, so
///   share = flame / (flame + background + floor)
/// is about the chance that a colour is flame. The floor keeps colours far from both at zero.
#pragma once

#include <array>

#include "firesight/flame.hpp"
#include "firesight/svdd.hpp"

namespace firesight {

using Colour = std::array<uint8_t, 3>;

/// A frame's colours where its mask is set, and where it is not.
struct SplitColours {
  std::vector<Colour> flame, background;

  SplitColours() = default;
  SplitColours(const ImageView& frame, const Mask& mask);
};

/// Up to `count` of the colours, drawn at random, as RGB / 255.
std::vector<double> draw_colours(std::span<const Colour> colours, int64_t count, uint64_t seed);

Svdd describe(std::span<const Colour> colours, double nu, double gamma,
              const FlameOptions& options);

/// Shares are kept for 64 levels of each channel.
inline constexpr int64_t kShareBins = int64_t{64} * 64 * 64;
inline int share_bin(int red, int green, int blue) {
  return red >> 2 | green >> 2 << 6 | blue >> 2 << 12;
}

/// Pixels that have one score.
struct Scored {
  float score, flame, background;
};

/// The score above which the IoU is highest, halfway between two that occur.
float best_cut(std::vector<Scored> scored);

class ColourContrast {
 public:
  /// Both kinds of colour must occur.
  ColourContrast(const SplitColours& colours, double gamma, const FlameOptions& options);

  [[nodiscard]] const std::vector<float>& shares() const { return shares_; }
  /// share >= cut as one exact kernel sum, with the cut that suits `colours` best.
  [[nodiscard]] KernelSum decision(const SplitColours& colours) const;

 private:
  std::vector<Svdd> descriptions_;  ///< Flame, then background.
  std::array<double, 2> weights_{};
  double floor_ = 0;
  std::vector<float> shares_;
};

}  // namespace firesight
