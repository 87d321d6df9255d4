/// From a few marks to a whole flame mask, as Yang et al. (2021) label their data.
///
/// A picture of another size than the frame's, and a radius or place out of range, throw
/// UsageError. Marking is for one thread at a time.
#pragma once

#include <array>

#include "firesight/base/mask.hpp"

namespace firesight {

/// Marks on one frame, whose pixels must outlive them. A later mark covers an earlier one.
class FIRESIGHT_API Scribbles {
 public:
  explicit Scribbles(const ImageView& frame);

  /// Throws UsageError for a box that covers no pixel of the frame.
  void add_box(const Box& box, bool flame);
  /// A line through the points (x, y), `radius` pixels wide to each side.
  void add_stroke(const std::vector<std::array<float, 2>>& points, bool flame, float radius = 2);
  /// From a picture of the frame's size, blank or a copy of it, with green strokes on flame and
  /// blue ones on background.
  void add_picture(const ImageView& picture);

  /// The pixels that are marked as flame.
  [[nodiscard]] const Mask& flame() const { return flame_; }
  /// Marked pixels keep their mark. Each other takes the vote of the three marked pixels that are
  /// nearest in colour, of up to 1,500 of each kind. Throws UsageError unless both kinds are
  /// marked.
  [[nodiscard]] Mask label() const;

 private:
  ImageView frame_;
  Mask flame_, background_;

  void mark(int x, int y, bool flame);
};

}  // namespace firesight
