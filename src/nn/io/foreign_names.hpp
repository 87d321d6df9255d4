/// The tensor names of other libraries. Ours are torchvision's, and for DETR's transformer and
/// heads those of transformers' files.
#pragma once

#include <string>

#include "nn/kernels/weights.hpp"

namespace firesight {

/// Our name for a tensor of an ImageNet ResNet from timm, torchvision or transformers.
std::string backbone_name(std::string foreign);

/// A detector's state dict under our names.
Weights with_our_names(const Weights& foreign);

/// The name in a file of transformers for one of our DETR's tensors.
std::string transformers_name(const std::string& ours);

}  // namespace firesight
