#pragma once

#include <cmath>

namespace firesight {

/// To the nearest 1 / `steps`, so that a number in a file is short.
inline double rounded(double value, double steps) { return std::round(value * steps) / steps; }

}  // namespace firesight
