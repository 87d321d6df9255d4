/// A flame mask that weighs each place's surroundings. One pixel's colour is noisy, and flame has
/// dark gaps, so the frame is averaged into cells:
///   1. the mean colour of 3 x 3 cells gives a share of flame (see ColourContrast);
///   2. a logistic regression weighs that share and the colour, each averaged over several radii;
///   3. its score is interpolated back to pixels, and is flame above zero.
#pragma once

#include "base/json.hpp"
#include "firesight/flame.hpp"

namespace firesight {

class FlameContext {
 public:
  /// Nothing where the flame is too thin or scattered for cells to show it.
  static std::shared_ptr<const FlameContext> fit(const ImageView& frame, const Mask& flame,
                                                 const FlameOptions& options);

  [[nodiscard]] Mask mask(const ImageView& frame, Channels channels) const;

  /// Adds its tensors to the file, and gives its settings.
  Json store(TensorFile& file) const;
  static std::shared_ptr<const FlameContext> read(const TensorFile& file, const Json& about);

 private:
  [[nodiscard]] int cell_side(Size frame) const;

  int cells_ = 0;                ///< Along a frame's longer side, whatever its size.
  std::string shares_;           ///< A byte for each bin of colours.
  std::vector<double> weights_;  ///< One for each feature, and then the offset.
};

}  // namespace firesight
