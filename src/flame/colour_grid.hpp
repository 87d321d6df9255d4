/// A kernel sum over 8-bit colours, evaluated on a whole grid of colours by matrix products.
#pragma once

#include <functional>

#include "firesight/kernel_sum.hpp"

namespace firesight {

/// The support vectors as RGB bytes. Throws Error if they are not 8-bit colours.
std::vector<uint8_t> support_colours(const KernelSum& sum);

/// Splits each channel into `levels` equal bins, 256 or fewer. Gives `use` each level of blue with
/// K·alpha at the bins' centres as green x red, from several threads at once.
void each_colour_slab(const KernelSum& sum, int levels, int threads,
                      const std::function<void(int64_t blue, const double* sums)>& use);

}  // namespace firesight
