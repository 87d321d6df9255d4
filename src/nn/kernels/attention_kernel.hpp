/// softmax(q k' / sqrt(D)) v.
#pragma once

#include "nn/kernels/torch.hpp"

namespace firesight {

/// The arguments are N x heads x L x D. `real` is undefined, or false for the keys to leave out.
///
/// This is LibTorch's operator, except for bf16 inference with D = 32 on a CPU with AVX-512 BF16.
/// There LibTorch's is no faster than in fp32, and would take a quarter of DETR's time.
at::Tensor attend(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                  const at::Tensor& real);

}  // namespace firesight
