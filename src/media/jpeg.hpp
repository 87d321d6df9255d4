/// JPEG straight through libjpeg-turbo. OpenCV hides its warnings, and so reads half a file as a
/// whole picture.
#pragma once

#include "firesight/media/image_io.hpp"

namespace firesight {

DecodedImage decode_jpeg(std::string_view bytes, const std::function<Size(Size)>& needed);

/// From RGB as it is, where OpenCV needs a copy in BGR.
std::string encode_jpeg(const ImageView& image, int quality);

}  // namespace firesight
