/// The few frames of a stream from which the next references come.
#pragma once

#include <deque>

#include "firesight/change.hpp"
#include "firesight/sequence.hpp"

namespace firesight {

/// Holds three at most. Once the stream is old enough, the reference is 0.75 to 1.25 times
/// kReferenceSeconds old; until then it is the first frame.
template <class Picture>
class ReferenceFrames {
 public:
  struct Reference {
    std::optional<Picture> picture{};  ///< Unset where none is of this view and half hour.
    Image pixels{};
    bool moved = false;  ///< The camera has turned or zoomed since, so all were dropped.
  };

  /// The reference for a frame, which may itself become one. `decode` gives a Picture's pixels.
  template <class Decode>
  Reference next(double time, const Picture& picture, const ImageView& pixels,
                 const Decode& decode) {
    drop_stale(time);
    Reference found;
    if (!kept_.empty()) {
      found = {kept_.front().second, decode(kept_.front().second)};
      if (!align(pixels, found.pixels).same_view) found = {.moved = true};
    }
    if (found.moved) kept_.clear();
    if (kept_.empty() || time - kept_.back().first >= kReferenceSeconds / 2) {
      kept_.emplace_back(time, picture);
    }
    return found;
  }

 private:
  void drop_stale(double time) {
    constexpr double kUseless = 1800;
    const auto age = [&](size_t i) { return time - kept_[i].first; };
    if (!kept_.empty() && age(kept_.size() - 1) < 0) kept_.clear();  // the clock was put back
    while (kept_.size() > 1 && age(1) >= 0.75 * kReferenceSeconds) kept_.pop_front();
    while (!kept_.empty() && age(0) > kUseless) kept_.pop_front();
  }

  std::deque<std::pair<double, Picture>> kept_;
};

}  // namespace firesight
