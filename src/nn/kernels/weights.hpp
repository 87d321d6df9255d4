/// Named tensors, and their way into and out of a tensor file.
#pragma once

#include <map>
#include <string>

#include "firesight/base/tensor_file.hpp"
#include "nn/kernels/torch.hpp"

namespace firesight {

/// Names are those of torchvision's state dicts. "CONV.range" holds the least and greatest output
/// of a calibrated convolution.
struct Weights : std::map<std::string, at::Tensor> {};

/// A copy as fp32 on the CPU. Throws Error if a value is not finite.
at::Tensor read_tensor(const TensorFile& file, const std::string& name);

/// Stores an fp32 or int8 tensor from any device.
void store_tensor(TensorFile& file, const std::string& name, const at::Tensor& tensor);

/// A convolution's weight as `values * scales`, with one scale for each output channel.
struct QuantisedWeight {
  at::Tensor values;  ///< int8.
  at::Tensor scales;  ///< out x 1 x 1 x 1.
};

/// The values span -`limit` to `limit`.
QuantisedWeight quantise_weight(const at::Tensor& weight, int limit = INT8_MAX);

}  // namespace firesight
