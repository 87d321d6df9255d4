/// RoIAlign (He et al., 2017) over a feature pyramid, as torchvision's Faster R-CNN has it: 7 x 7
/// bins, 2 x 2 samples a bin, and no half-pixel shift.
#pragma once

#include <span>

#include "nn/kernels/activation.hpp"

namespace firesight {

inline constexpr int64_t kRoiSide = 7;

/// `levels` have strides 4, 8, 16 and 32; each box is read from the one that suits its size.
/// `boxes` (R x 4) are in pixels, and `images` (R) says which image of the batch each lies in.
/// Gives R x (C * 7 * 7) in fp32, on any device and with gradients.
at::Tensor roi_align(std::span<const Activation> levels, const at::Tensor& boxes,
                     const at::Tensor& images);

}  // namespace firesight
