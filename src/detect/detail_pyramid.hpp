/// `align` in two steps, for a frame that is aligned more than once.
#pragma once

#include <memory>

#include "firesight/detect/change.hpp"

namespace firesight {

/// All that aligning reads of a frame, in under a megabyte.
struct DetailPyramid;

FIRESIGHT_API std::shared_ptr<const DetailPyramid> detail_pyramid(const ImageView& frame);
FIRESIGHT_API Alignment align(const DetailPyramid& frame, const DetailPyramid& reference);

}  // namespace firesight
