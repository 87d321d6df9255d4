/// Ranges for int8, where `Model::calibrate` and its check do not fit.
#pragma once

#include <optional>

#include "firesight/model.hpp"

namespace firesight {

/// Throws UsageError, with the cause, where this machine cannot run int8.
void require_int8();

/// The model with the ranges that its layers show on `images`. The caller checks its answers.
Model with_measured_ranges(const Model& model, const std::vector<ImageView>& images,
                           const ProgressCallback& progress = {});

/// The model calibrated on pictures drawn for the purpose, or nothing where int8 changes its
/// features on another such picture too much. The result depends on the weights alone.
std::optional<Model> calibrated_without_images(const Model& model);

}  // namespace firesight
