/// Writing labelled images as COCO, YOLO or Pascal VOC.
///
/// Throws UsageError for an unknown format or a path that is taken, and Error for what cannot be
/// read or written. Threads may write to different paths at once.
#pragma once

#include <functional>

#include "firesight/base/progress.hpp"
#include "firesight/data/dataset.hpp"

namespace firesight {

/// Draws a collage into a picture file. `firesight::pipeline` has one: `write_collage`.
/// Called from several threads at once.
using CollageWriter =
    std::function<void(const Dataset&, const LabelledImage&, const std::filesystem::path&)>;

/// `format` is "coco", "yolo" or "voc". A path that ends in .json gets COCO labels alone. Any other
/// becomes a new folder with the labels and a copy of each image that can be found. It appears
/// whole or not at all. Nothing that exists is overwritten. Gives counts of what the format could
/// not hold.
FIRESIGHT_API Notes save_dataset(const Dataset& data, const std::filesystem::path& path,
                                 const std::string& format = "coco",
                                 const CollageWriter& collages = {},
                                 const ProgressCallback& progress = {});

}  // namespace firesight
