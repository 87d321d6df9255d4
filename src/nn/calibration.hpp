/// int8 for weights that come without images to calibrate on.
#pragma once

#include <optional>

#include "firesight/model.hpp"

namespace firesight {

/// The model calibrated on pictures drawn for the purpose, or nothing where int8 changes its
/// features on another such picture too much. The result depends on the weights alone.
std::optional<Model> calibrated_without_images(const Model& model);

}  // namespace firesight
