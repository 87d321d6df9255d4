/// Turns a video's timestamps into times that always increase.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace firesight {

/// Timestamps start again where a camera reboots or recordings are joined. The frame after such a
/// break comes one frame's time after the one before it, and the rest keep their distances.
class FrameClock {
 public:
  /// `may_jump` is for streams and formats such as MPEG-TS, where a leap forward is a break too. In
  /// others it is a real pause.
  FrameClock(double period, bool may_jump) : period_(period), step_(period), may_jump_(may_jump) {}

  /// The seconds from the first frame to the frame of this index.
  double advance(int64_t index, std::optional<double> timestamp) {
    // FFmpeg's own command draws the line at ten seconds.
    constexpr double kLongestPause = 10, kLongestSlip = 1;
    const auto frames = static_cast<double>(index - index_.value_or(index));
    const double expected = seconds_ + frames * (timestamp ? std::min(period_, step_) : period_);
    double seconds = expected;
    if (timestamp) {
      if (!offset_) offset_ = expected - *timestamp;
      const double step = *timestamp + *offset_ - seconds_;
      const bool leaps = may_jump_ && step > kLongestPause + 2 * frames * std::max(period_, step_);
      if (leaps || step < -kLongestSlip) {
        offset_ = expected - *timestamp;
      } else if (step > kLeastStep) {
        seconds = *timestamp + *offset_;
        step_ = step / frames;
      }
    }
    index_ = index;
    return seconds_ = seconds;
  }

  /// Of the last frame.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  static constexpr double kLeastStep = 1e-6;

  double period_, step_;  ///< The header's time between frames, and the last one that was seen.
  bool may_jump_;
  double seconds_ = 0;
  std::optional<int64_t> index_;
  std::optional<double> offset_;
};

}  // namespace firesight
