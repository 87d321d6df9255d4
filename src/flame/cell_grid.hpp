/// Images at a low resolution: a float for each square cell of pixels.
#pragma once

#include <array>

#include "base/float_image.hpp"
#include "firesight/base/mask.hpp"

namespace firesight {

inline constexpr int kMaxCellSide = 256;

/// Each channel's mean in each cell. Cells at the right and bottom may be smaller.
std::array<FloatImage, 3> cell_means(const ImageView& image, int side);
FloatImage cell_means(const Mask& mask, int side);

/// Where the field, interpolated between the cells' centres, is above zero.
Mask above_zero(const FloatImage& field, int side, Size size);

}  // namespace firesight
