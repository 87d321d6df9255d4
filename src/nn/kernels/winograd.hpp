/// 3 x 3 convolutions of 8-bit maps by Winograd's F(4 x 4, 3 x 3) (Lavin and Gray, 2016), in 16-bit
/// integers. Without VNNI those multiply as fast as bytes do, and this needs a quarter as many.
#pragma once

#include "firesight/export.hpp"
#include "nn/kernels/conv.hpp"

namespace firesight {

/// An empty kernel where the layer or the CPU does not suit. Input and residual are uint8. The
/// output is on `grid`, or fp32 without one. Exported for its test.
FIRESIGHT_API Kernel winograd_kernel(const ConvSpec& spec, const Folded& folded,
                                     const std::optional<Activation>& grid);

}  // namespace firesight
