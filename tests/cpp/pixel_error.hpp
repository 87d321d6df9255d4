/// Comparing pictures.
#pragma once

#include <cmath>

#include "firesight/base/image.hpp"

/// The mean difference between their values, in levels. It is infinite where the sizes differ.
inline double pixel_error(const firesight::ImageView& a, const firesight::ImageView& b) {
  if (a.size != b.size) return HUGE_VAL;
  double sum = 0;
  for (int y = 0; y < a.size.height; ++y) {
    for (int i = 0; i < 3 * a.size.width; ++i) sum += std::abs(a.row(y)[i] - b.row(y)[i]);
  }
  return sum / (3.0 * a.size.width * a.size.height);
}
