/// When a file's frame was taken, from its name and the time at which it was written.
#pragma once

#include <cmath>
#include <filesystem>

#include "base/wait.hpp"
#include "firesight/data/sequence.hpp"

namespace firesight {

class FrameTimes {
 public:
  /// `zone` is that of names without one. Empty: UTC.
  explicit FrameTimes(std::string zone) : zone_(std::move(zone)) {}

  /// The name's time, unless it has none or one that is yet to come.
  [[nodiscard]] double of(const std::filesystem::path& path, double written) const {
    constexpr double kAheadInAnyZone = 26 * 3600;
    const std::optional<FrameName> name = parse_frame_name(path.filename());
    if (!name) return written;
    const auto zoned = [&](double time, bool zoneless) {
      return zoneless && !zone_.empty() ? from_local_time(time, zone_, written) : time;
    };
    double time = zoned(name->time, name->zoneless);
    if (name->other_time && std::abs(*name->other_time - written) < kAheadInAnyZone)
      time = zoned(*name->other_time, true);
    return time > wall_seconds() + kAheadInAnyZone ? written : time;
  }

  /// Corrects the next frame's time from `of` by the frame before it.
  double in_sequence(double time, double written) {
    constexpr double kCopiedTogether = 0.2;
    const double step = time - last_.time;
    const double written_step = written - last_.written;
    // A counter passes for a time, but moves on by a second in a minute.
    if (std::abs(time - written) > 86400 && written_step >= 10 && written_step <= 3600 &&
        step >= 0 && step < written_step / 10)
      names_count_ = true;
    double result = names_count_ ? written : time;
    // The times of files that were copied together say nothing of the time between their frames.
    if (result == written && std::abs(result - last_.result) < 60 &&
        std::abs(written_step) < kCopiedTogether)
      result = last_.result;
    last_ = {time, written, result};
    return result;
  }

 private:
  struct Last {
    double time = -HUGE_VAL, written = -HUGE_VAL, result = 0;
  };

  std::string zone_;
  Last last_;
  bool names_count_ = false;
};

}  // namespace firesight
