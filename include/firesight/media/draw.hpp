/// Drawing boxes, and a sample picture. Link `firesight::media`.
///
/// `render_scene` throws what `check_image_size` throws. Threads may draw on different images at
/// once.
#pragma once

#include <string>
#include <vector>

#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Outlines each box, with its class and score.
FIRESIGHT_API void draw(Image& image, const Detections& detections,
                        const std::vector<std::string>& class_names);

inline constexpr Size kSceneSize{640, 480};

struct RenderedScene {
  Image image;
  Box plume;  ///< Empty without smoke.
};

/// A computer-made view over hills, with or without a plume. It is for trying the library out and
/// says nothing about accuracy on real smoke.
FIRESIGHT_API RenderedScene render_scene(Size size = kSceneSize, uint64_t seed = 0,
                                         bool smoke = true);

}  // namespace firesight
