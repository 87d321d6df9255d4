/// Which anchors answer for which boxes, and what their errors cost. Both functions give
/// "classification" and "bbox_regression", and accept images without boxes.
#pragma once

#include "nn/layers/anchors.hpp"
#include "nn/layers/network.hpp"

namespace firesight {

struct DenseOutputs {
  at::Tensor logits;  ///< N x anchors x classes.
  at::Tensor deltas;  ///< N x anchors x 4.
  std::vector<AnchorGrid> grids;
  BoxCoder coder;
};

/// The paper's, as torchvision has it. An anchor is positive from IoU 0.5 or when it is a box's
/// best, and negative under 0.4. Focal loss with alpha 0.25 and gamma 2, L1 on the offsets, each
/// image divided by its own positives.
NamedTensors standard_losses(const DenseOutputs& outputs, const Batch& batch);

/// For ragged plumes of any size. Each box takes the better of its nearest anchors (ATSS; Zhang et
/// al., 2020), so a tiny one is learnt as often as a large one. The focal loss aims at the IoU that
/// the anchor's box reaches (Li et al., 2020), so scores rank boxes by fit. GIoU loss on the boxes.
NamedTensors light_losses(const DenseOutputs& outputs, const Batch& batch);

}  // namespace firesight
