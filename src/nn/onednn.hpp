/// Fused CPU convolutions with weights packed once. They rest on private LibTorch operators, which
/// no other file names. Each kind is tried on a known sum before it is offered.
#pragma once

#include "nn/conv.hpp"

namespace firesight::onednn {

bool has_float();
/// False also on CPUs without VNNI, whose 8-bit products saturate.
bool has_int8();
/// Whether the CPU multiplies bf16 in hardware.
bool has_bf16();

Kernel float_kernel(const ConvSpec& spec, const Folded& folded);

/// uint8 in, and uint8 spanning `range` out; fp32 out for a last layer. The stem takes raw pixels
/// that already have their border (see `pixel_input`).
Kernel int8_kernel(const ConvSpec& spec, Folded folded, Range range);

}  // namespace firesight::onednn
