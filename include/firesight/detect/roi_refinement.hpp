/// Finding small plumes in a fixed camera's large frames without searching all of them in detail.
/// The whole frame is searched at the detector's input size, and the few spots that changed most
/// are searched at about twice that.
///
/// Only what `search` throws is thrown. Any thread may call these functions.
#pragma once

#include <functional>

#include "firesight/detector.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// The least size at which a frame is worth decoding when it comes with a reference.
FIRESIGHT_API Size size_with_reference(const Detector& detector, Size frame);

/// Searches a picture, with its change image, at the size that it has.
using ChangeSearch = std::function<Detections(const ImageView& image, const ImageView& change)>;

/// Cuts a window around each of the spots whose change stands out most from that around them, and
/// searches the windows as one mosaic. Adds their small boxes to `known`, which is in pixels of
/// this frame. Of two boxes on one plume, the better stays.
FIRESIGHT_API Detections refine_regions(Detections known, const ImageView& frame,
                                        const ImageView& change, const ChangeSearch& search);

}  // namespace firesight
