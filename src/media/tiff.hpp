#pragma once

#include <optional>
#include <string_view>

#include "firesight/base/image.hpp"

namespace firesight {

/// The first page, upright, of a grey or RGB TIFF that has 16 bits or further channels. OpenCV
/// ignores how those are laid out and what they mean. Empty for the kinds that OpenCV reads
/// rightly. Throws Error for all others.
std::optional<Image> decode_tiff(std::string_view bytes);

}  // namespace firesight
