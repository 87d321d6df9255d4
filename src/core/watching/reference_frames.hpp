/// The few frames of a stream from which the next references come.
#pragma once

#include <deque>

#include "firesight/sequence.hpp"

namespace firesight {

/// Holds three at most. Once the stream is old enough, the reference is 0.75 to 1.25 times
/// kReferenceSeconds old; until then it is the first frame.
template <class Picture>
class ReferenceFrames {
 public:
  /// Null where there is none from the last half hour. Valid until the next call.
  const Picture* at(double time) {
    constexpr double kUseless = 1800;
    const auto age = [&](size_t i) { return time - kept_[i].first; };
    if (!kept_.empty() && age(kept_.size() - 1) < 0) clear();  // the clock was put back
    while (kept_.size() > 1 && age(1) >= 0.75 * kReferenceSeconds) kept_.pop_front();
    while (!kept_.empty() && age(0) > kUseless) kept_.pop_front();
    return kept_.empty() ? nullptr : &kept_.front().second;
  }

  void offer(double time, const Picture& picture) {
    if (kept_.empty() || time - kept_.back().first >= kReferenceSeconds / 2) {
      kept_.emplace_back(time, picture);
    }
  }

  void clear() { kept_.clear(); }

 private:
  std::deque<std::pair<double, Picture>> kept_;
};

}  // namespace firesight
