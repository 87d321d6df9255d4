/// The time between frames, where their own times may be equal or go back.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

namespace firesight {

/// The seconds from a frame at `last` to the next at `time`. A camera's next frame is later than
/// its last whatever its clock says, so where that has not moved on, `usual` or 30 s is taken.
inline double seconds_between(std::optional<double> last, double time, double usual) {
  constexpr double kAssumed = 30;
  if (!last) return 0;
  if (time > *last) return time - *last;
  return usual > 0 ? std::min(usual, kAssumed) : kAssumed;
}

}  // namespace firesight
