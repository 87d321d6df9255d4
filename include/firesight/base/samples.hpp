/// From the samples that a decoder gives to an image: grey or RGB, with or without alpha.
///
/// Any thread may call these functions.
#pragma once

#include <cstdint>
#include <span>

#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Pixels lie row after row without gaps. Each has its grey or its RGB, and then any alpha.
struct SampleLayout {
  Size size;
  int channels = 3;            ///< 1 or 3, or with alpha 2 or 4.
  bool premultiplied = false;  ///< Whether the colours have been multiplied by alpha.
  bool inverted = false;       ///< Whether 0 is white.
};

/// Transparent parts lie over white. Throws Error if the whole picture is transparent, and
/// UsageError if the samples do not fit the layout.
FIRESIGHT_API Image to_image(std::span<const uint8_t> samples, const SampleLayout& layout);

/// Cameras store 8, 10, 12 or 14 bits in 16 without saying so, which would read as nearly black.
/// White is therefore the top of the least of those depths that holds every sample, apart from
/// those of 65535, which overlays and "no data" use. Samples that were widened from 8 bits keep
/// their brightness.
FIRESIGHT_API Image to_image(std::span<const uint16_t> samples, const SampleLayout& layout);

}  // namespace firesight
