/// The choice of a device, apart from LibTorch and from any GPU.
#pragma once

#include <functional>

#include "base/fail.hpp"
#include "firesight/nn/device.hpp"

namespace firesight {

/// `fault_of(index)` says why one of the `gpus` cannot be used, and is empty if it can.
inline DeviceChoice choose_among(const std::string& name, int gpus,
                                 const std::function<std::string(int)>& fault_of) {
  DeviceChoice choice{"cpu"};
  if (name == "cpu") return choice;
  for (int index = 0; index < gpus; ++index) {
    const std::string gpu = fmt::format("cuda:{}", index);
    if (name != "auto" && name != "cuda" && name != gpu) continue;
    const std::string fault = fault_of(index);
    if (fault.empty()) return {gpu, choice.fallbacks};
    choice.fallbacks.push_back(fmt::format("the installed torch cannot use {}: {}", gpu, fault));
  }
  if (name == "auto") return choice;
  if (!choice.fallbacks.empty()) fail("{}", choice.fallbacks.front());
  fail<UsageError>("device must be auto, cpu, cuda or cuda:N with {} CUDA devices here, not \"{}\"",
                   gpus, name);
}

}  // namespace firesight
