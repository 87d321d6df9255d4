/// One picture, decoded for a detector and searched.
#pragma once

#include "base/ordered_pool.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/pipeline.hpp"
#include "pipeline/download.hpp"

namespace firesight {

/// Held while a very large picture is in memory. One thread at a time has it, which bounds the
/// peak.
using LargePictureTurn = std::unique_lock<std::mutex>;

/// At no more detail than `detector` uses with these options. Takes `turn` where the size needs it.
DecodedImage decode_for(const Detector& detector, std::string_view bytes,
                        const DetectOptions& options, LargePictureTurn& turn,
                        bool with_reference = false);

/// Searches `pixels`, and gives boxes for the same picture at `full_size`.
Detections detect_reduced(const Detector& detector, const ImageView& pixels, Size full_size,
                          const DetectOptions& options);

/// The options for one job of a pool: its share of the threads, and a stop between tiles.
DetectOptions for_worker(DetectOptions options, const ThreadPlan& plan,
                         const std::stop_token& stop);

}  // namespace firesight
