/// Images are RGB, 8 bits a channel, row after row.
///
/// Making an Image throws what `check_image_size` throws. Threads may share pixels that none of
/// them changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "firesight/base/box.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Larger images are refused before they are decoded.
inline constexpr int64_t kMaxImagePixels = 120'000'000;

struct Size {
  int width = 0, height = 0;

  [[nodiscard]] Box bounds() const {
    return {0, 0, static_cast<float>(width), static_cast<float>(height)};
  }
  bool operator==(const Size&) const = default;
};

/// Throws Error unless an image may have this size: not empty, at most kMaxImagePixels.
FIRESIGHT_API void check_image_size(int64_t width, int64_t height);

/// Carries a box from an image of size `from` to the same image resized to `to`.
FIRESIGHT_API Box rescale(const Box& box, Size from, Size to);
/// The same for each box. Between equal sizes they stay as they are.
FIRESIGHT_API Detections rescale(Detections detections, Size from, Size to);

/// Pixels that somebody else owns.
struct ImageView {
  const uint8_t* data = nullptr;
  Size size;
  ptrdiff_t stride = 0;  ///< Bytes from one row to the next, at least 3 * width.

  /// Throws Error unless it has pixels, a possible size, and a stride that holds a row.
  FIRESIGHT_API void check() const;
  [[nodiscard]] const uint8_t* row(int y) const { return data + y * stride; }
  /// The window of size `part` whose top left pixel is (x, y). It must lie inside.
  [[nodiscard]] ImageView crop(int x, int y, Size part) const {
    return {row(y) + ptrdiff_t{3} * x, part, stride};
  }
};

/// Pixels with an owner, in rows without gaps. Copies share the pixels; `Image(view)` does not.
class FIRESIGHT_API Image {
 public:
  Image() = default;
  explicit Image(Size size);  ///< The pixels are left unset.
  explicit Image(const ImageView& pixels);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] ptrdiff_t stride() const { return ptrdiff_t{3} * size_.width; }
  [[nodiscard]] uint8_t* row(int y) { return pixels_.get() + y * stride(); }
  [[nodiscard]] ImageView view() const { return {pixels_.get(), size_, stride()}; }
  operator ImageView() const { return view(); }

 private:
  Size size_;
  std::shared_ptr<uint8_t[]> pixels_;
};

}  // namespace firesight
