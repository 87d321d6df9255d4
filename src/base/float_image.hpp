/// One number for each pixel, or for each cell of pixels.
#pragma once

#include <Eigen/Core>

#include "base/random.hpp"
#include "firesight/base/image.hpp"

namespace firesight {

using Field = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Size size_of(const Field& field) {
  return {static_cast<int>(field.cols()), static_cast<int>(field.rows())};
}

/// The mean of the three colours.
FIRESIGHT_API Field brightness(const ImageView& image);
/// Means of 2 x 2 values. An odd last row or column is left out, unless it is the only one.
FIRESIGHT_API Field halved(const Field& field);
/// Bilinear, after halving where it shrinks by more than two.
FIRESIGHT_API Field resized(const Field& field, Size size);
/// The mean of each cell of a grid. A cell has at least one value.
FIRESIGHT_API Field cell_means(const Field& field, Size grid);
/// Weights of 1, 2, 1 along both axes.
FIRESIGHT_API Field blurred(const Field& field);
/// What blurring takes away, from -1 to 1. The limit keeps bright clouds from outvoting the ground.
FIRESIGHT_API Field fine_detail(const Field& grey);
/// The mean over the values that lie within `radius` along both axes, and inside the field.
FIRESIGHT_API Field box_mean(const Field& field, int radius);
/// 0 below `low`, 1 above `high`, and smooth between.
FIRESIGHT_API Field ramp(const Field& field, double low, double high);

/// Smooth noise around 0, mostly within 1 of it, with detail from `cells` down to single pixels.
/// Each finer octave has `roughness` times the strength of the last.
FIRESIGHT_API Field noise(Size size, Size cells, double roughness, Random& random);

}  // namespace firesight
