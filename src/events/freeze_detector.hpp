/// Tells a picture that is being held from a live one, though it is encoded again or a clock ticks.
#pragma once

#include <deque>
#include <optional>

#include "events/frame_summary.hpp"

namespace firesight {

/// Which blocks of a frame differ from the held picture.
using ChangedBlocks = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Whether any of the blocks lies under a box of a frame of that size.
bool changed_under(const ChangedBlocks& changed, const Box& box, Size size);

/// Remembers the last 16 live frames of one source.
class FreezeDetector {
 public:
  /// Nothing for a live frame. None is changed where the frame shows nothing new at all.
  [[nodiscard]] std::optional<ChangedBlocks> compare(const FrameSummary& frame, int view) const;
  /// Takes a frame that has been dealt with, and whether `compare` found it held.
  void add(const FrameSummary& frame, int view, bool held);

 private:
  /// In sixteenths of a level.
  using Levels = Eigen::Array<int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  struct Kept {
    int view;
    Size size;
    Levels blocks, samples;
  };

  static Kept keep(const FrameSummary& frame, int view);
  [[nodiscard]] bool is_same_picture(const Kept& now, const Kept& before, Light light) const;

  std::deque<Kept> live_;
  std::optional<Kept> last_held_;
};

}  // namespace firesight
