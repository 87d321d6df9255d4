/// Which pixels of an image belong to something.
///
/// Making a Mask throws what `check_image_size` throws, and `tint` throws UsageError for an image
/// of another size. Threads may share a mask that none of them changes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// One byte a pixel, 0 or 1, in rows without gaps. Copies share the bytes.
class FIRESIGHT_API Mask {
 public:
  Mask() = default;
  explicit Mask(Size size);  ///< The bytes are left unset.
  /// From a picture of a mask: a pixel counts when its brightest channel is above half the
  /// picture's brightest. So 0 and 255, 0 and 1, a colour on black and a JPEG all work.
  static Mask from_picture(const ImageView& picture);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] std::span<uint8_t> bytes() const {
    return {bytes_.get(), static_cast<size_t>(size_.width) * size_.height};
  }
  [[nodiscard]] uint8_t* row(int y) const { return bytes_.get() + ptrdiff_t{y} * size_.width; }
  [[nodiscard]] int64_t area() const;
  /// The area as a share of the image.
  [[nodiscard]] double area_ratio() const;

 private:
  Size size_;
  std::shared_ptr<uint8_t[]> bytes_;
};

/// Both throw UsageError for masks of different sizes. The IoU of two empty masks is 0.
FIRESIGHT_API int64_t shared_area(const Mask& a, const Mask& b);
FIRESIGHT_API double iou(const Mask& a, const Mask& b);

struct Region {
  Box box;
  int64_t area = 0;  ///< In pixels.
};

/// The groups of pixels that touch, also at a corner; the largest first.
FIRESIGHT_API std::vector<Region> find_regions(const Mask& mask);

/// Shades the mask's pixels in a colour that no flame has.
FIRESIGHT_API void tint(Image& image, const Mask& mask);

}  // namespace firesight
