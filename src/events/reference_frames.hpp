/// The few frames of a view from which the next references come.
#pragma once

#include <deque>

#include "firesight/data/sequence.hpp"

namespace firesight {

/// The most that all FrameAnalyzers of a process together keep of decoded references.
inline constexpr int64_t kDecodedReferenceBytes = int64_t{128} << 20;

/// Holds three at most. Once the stream is old enough, the reference is 0.75 to 1.25 times
/// kReferenceSeconds old; until then it is the first frame.
template <class Picture>
class ReferenceFrames {
 public:
  /// The reference for a frame at this time, which stays in place until a later time drops it.
  /// Null where none is of this half hour.
  Picture* reference(double time) {
    drop_stale(time);
    return kept_.empty() ? nullptr : &kept_.front().second;
  }

  /// Offers a frame that may become a reference.
  void add(double time, const Picture& picture) {
    if (kept_.empty() || time - kept_.back().first >= kReferenceSeconds / 2)
      kept_.emplace_back(time, picture);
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
