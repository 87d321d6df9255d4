/// What a picture file says before its pixels. OpenCV cannot read a header alone, and a size must
/// be checked before memory is spent on it.
#pragma once

#include <cstdint>
#include <string_view>

namespace firesight {

enum class ImageFormat : uint8_t { kUnknown, kJpeg, kPng, kWebp, kTiff, kBmp, kHeif };

ImageFormat image_format(std::string_view head);

struct ImageHeader {
  int64_t width = 0, height = 0;  ///< As stored.
  int orientation = 1;            ///< What is left to undo after OpenCV has decoded it.
};

/// For PNG, WebP, TIFF and BMP. Throws Error where the file is cut short.
ImageHeader read_image_header(std::string_view bytes, ImageFormat format);

/// From 1 to 8; 1 where the EXIF block has none or is broken, as viewers have it.
int exif_orientation(std::string_view exif);

}  // namespace firesight
