/// One number for each pixel, or for each cell of pixels.
#pragma once

#include <Eigen/Core>

#include "base/random.hpp"
#include "firesight/base/image.hpp"

namespace firesight {

using FloatImage = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Size size_of(const FloatImage& field) {
  return {static_cast<int>(field.cols()), static_cast<int>(field.rows())};
}

/// The mean of the three colours.
FIRESIGHT_API FloatImage brightness(const ImageView& image);
/// Means of 2 x 2 values. An odd last row or column is left out, unless it is the only one.
FIRESIGHT_API FloatImage halved(const FloatImage& field);
/// Bilinear, after halving where it shrinks by more than two.
FIRESIGHT_API FloatImage resized(const FloatImage& field, Size size);
/// The mean of each cell of a grid. A cell has at least one value.
FIRESIGHT_API FloatImage cell_means(const FloatImage& field, Size grid);
/// Weights of 1, 2, 1 along both axes.
FIRESIGHT_API FloatImage blurred(const FloatImage& field);
/// What blurring takes away, from -1 to 1. The limit keeps bright clouds from outvoting the ground.
FIRESIGHT_API FloatImage fine_detail(const FloatImage& grey);
/// The mean over the values that lie within `radius` along both axes, and inside the field.
FIRESIGHT_API FloatImage box_mean(const FloatImage& field, int radius);
/// 0 below `low`, 1 above `high`, and smooth between.
FIRESIGHT_API FloatImage ramp(const FloatImage& field, double low, double high);

/// Smooth noise around 0, mostly within 1 of it, with detail from `cells` down to single pixels.
/// Each finer octave has `roughness` times the strength of the last.
FIRESIGHT_API FloatImage noise(Size size, Size cells, double roughness, Random& random);

}  // namespace firesight
