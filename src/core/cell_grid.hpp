/// Images at a low resolution: a float for each square cell of pixels.
#pragma once

#include <Eigen/Core>
#include <array>

#include "firesight/mask.hpp"

namespace firesight {

using Plane = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline constexpr int kMaxCellSide = 256;

/// Each channel's mean in each cell. Cells at the right and bottom may be smaller.
std::array<Plane, 3> cell_means(const ImageView& image, int side);
Plane cell_means(const Mask& mask, int side);

/// The mean over the cells that lie within `radius` along both axes, and inside the plane.
Plane box_mean(const Plane& plane, int radius);

/// Where the plane, interpolated between the cells' centres, is above zero.
Mask above_zero(const Plane& plane, int side, Size size);

}  // namespace firesight
