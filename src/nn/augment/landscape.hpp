/// Where a frame's sky ends, and how to lay a veil over it.
#pragma once

#include "base/float_image.hpp"

namespace firesight {

using Colour = Eigen::Array3f;

struct Skyline {
  int row = 0;
  Colour sky;  ///< Just above it: the colour that far things fade to.

  /// Near a column: the highest row at which it gets much darker downwards.
  Skyline(const ImageView& image, int column);
};

/// Something translucent, lit from `shade` (where `light` is 0) to `lit` (1).
struct Veil {
  FloatImage opacity, light;
  Colour shade, lit;

  /// With its top left at (x, y), which may lie outside. Gives the most that it changed a pixel.
  float lay_over(Image& image, int x, int y) const;
};

inline float draw(Random& random, double low, double high) {
  return static_cast<float>(random.uniform(low, high));
}

}  // namespace firesight
