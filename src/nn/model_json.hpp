/// The JSON form of an architecture, as model files and checkpoints hold it.
#pragma once

#include "core/json.hpp"
#include "firesight/model.hpp"

namespace firesight {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Architecture, form, backbone, channels, first_level, last_level,
                                   class_convs, box_convs, batch_norm_eps, nms_iou, short_side,
                                   long_side, enlarge)

}  // namespace firesight
