/// Fused CPU convolutions with weights packed once. They rest on private LibTorch operators, which
/// no other file names. Each kind is tried on a known sum before it is offered.
#pragma once

#include "nn/kernels/conv.hpp"

namespace firesight::onednn {

/// For fp32 and bf16.
bool has_float(at::ScalarType type);
/// Without VNNI, a layer runs in Winograd's 16 bits, or with weights of seven.
bool has_int8();
/// Why the float kernels, or on x86-64 the int8 ones, are not offered. Empty where they are.
const std::string& float_fault();
const std::string& int8_fault();
/// Whether the CPU multiplies bf16 in hardware.
bool has_bf16();
/// For the layers of an int8 network that stay in floating point.
inline at::ScalarType type_beside_int8() { return has_bf16() ? at::kBFloat16 : at::kFloat; }

/// Computes in the type of the weights.
Kernel float_kernel(const ConvSpec& spec, const Folded& folded);

/// uint8 spanning `range` out, or fp32 for a last layer or without one. Floats that come in are
/// rounded over their own range. The stem takes raw pixels that already have their border (see
/// `pixel_input`).
Kernel int8_kernel(const ConvSpec& spec, Folded folded, std::optional<Range> range);

}  // namespace firesight::onednn
