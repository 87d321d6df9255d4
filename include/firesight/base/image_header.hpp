/// What a picture file says before its pixels. OpenCV cannot read a header alone, and a size must
/// be checked before memory is spent on it.
///
/// Any thread may call these functions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "firesight/base/image.hpp"

namespace firesight {

inline constexpr int64_t kMaxImageBytes = int64_t{256} << 20;

enum class ImageFormat : uint8_t { kUnknown, kJpeg, kPng, kWebp, kTiff, kBmp, kHeif };

FIRESIGHT_API ImageFormat image_format(std::string_view head);

struct ImageHeader {
  int64_t width = 0, height = 0;  ///< As stored.
  int orientation = 1;            ///< What is left to undo after OpenCV has decoded it.
};

/// Throws Error where the file is cut short.
FIRESIGHT_API ImageHeader read_image_header(std::string_view bytes, ImageFormat format);

/// EXIF orientations 5 to 8 swap width and height.
inline Size upright_size(Size stored, int orientation) {
  return orientation >= 5 ? Size{stored.height, stored.width} : stored;
}

/// Upright, without decoding it. Throws Error, naming the file.
FIRESIGHT_API Size read_image_size(const std::filesystem::path& path);

/// Whether the name's extension is a picture's, readable or not.
FIRESIGHT_API bool has_picture_name(const std::filesystem::path& path);

/// From 1 to 8; 1 where the EXIF block has none or is broken, as viewers have it.
FIRESIGHT_API int exif_orientation(std::string_view exif);

}  // namespace firesight
