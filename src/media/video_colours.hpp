/// From a decoded frame to sRGB, whatever range and gamut it was recorded in.
#pragma once

#include "media/ffmpeg.hpp"

namespace firesight {

/// HDR (HLG or PQ) is tone-mapped, and BT.2020's colours are brought into sRGB's. `stream` speaks
/// where the frame does not. `scaler` is kept from one call to the next.
Image to_srgb(const AVFrame& frame, const AVCodecParameters& stream,
              ffmpeg::Owned<SwsContext>& scaler);

}  // namespace firesight
