/// What changed between two frames of a fixed camera, with its shake and exposure taken out.
/// Throws what `ImageView::check` throws. Any thread may call these functions.
#pragma once

#include <optional>

#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// How a reference lies against a later frame.
struct Alignment {
  /// False where the camera has turned or zoomed, or has shaken by more than about 4% of the frame.
  bool same_view = false;
  float dx = 0, dy = 0;  ///< What is at (x, y) in the frame was at (x + dx, y + dy).
};

/// Frames of different sizes are never the same view. Two without any detail always are.
FIRESIGHT_API Alignment align(const ImageView& frame, const ImageView& reference);

/// The value of a change image where nothing changed.
inline constexpr int kNoChange = 128;

inline Size half_of(Size size) { return {(size.width + 1) / 2, (size.height + 1) / 2}; }

/// A picture of `half_of` the size. Where a colour rose by d levels, after the reference
/// is shifted into place and its tones are matched, it holds kNoChange + 127 d / (|d| + 16).
/// Nothing where the frames are different views, or are one picture and so say nothing of time.
FIRESIGHT_API std::optional<Image> change_between(const ImageView& frame,
                                                  const ImageView& reference);

}  // namespace firesight
