/// The methods that Yang et al. (2022) compare with, beside `ycbcr_rule`.
#pragma once

#include "flame/colour_contrast.hpp"

namespace firesight {

/// RBF kernel and C = 1, on as many pixels of each kind as the rarer has, up to `max_pixels`.
KernelSum two_class_svm(const SplitColours& colours, const FlameOptions& options);

/// Clusters a sample of the frame's own colours into four. Flame is the cluster whose medoid is
/// nearest to the mean of `flame`. The paper gives neither the number nor the distance.
Mask k_medoids(const ImageView& frame, const Colour& flame, uint64_t seed);

Colour mean_colour(const std::vector<Colour>& colours);

}  // namespace firesight
