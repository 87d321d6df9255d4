/// DETR's loss. Each true box goes to one query, by the assignment of least total cost
///   -p(class) + 5 L1 - 2 GIoU,
/// and the other queries should say "no object".
#pragma once

#include "nn/layers/network.hpp"

namespace firesight {

/// `logits` and `boxes` are layers x N x queries x numbers. Gives, with their weights applied,
/// "loss_ce" (no-object weighs 0.1), "loss_bbox" and "loss_giou" of the last layer, and the same
/// with "_0", "_1", ... for those before. Accepts images without boxes, or with more than queries.
NamedTensors set_losses(const at::Tensor& logits, const at::Tensor& boxes, const Batch& batch);

}  // namespace firesight
