/// Where networks run, and why that may be slower than it could be. Link `firesight::nn`.
#pragma once

#include <string>
#include <vector>

#include "firesight/detector.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct DeviceChoice {
  std::string device;                    ///< "cpu" or "cuda:N".
  std::vector<std::string> fallbacks{};  ///< A sentence for each GPU that "auto" passed over.
};

/// What "auto", "cpu", "cuda" or "cuda:N" means here. A GPU counts only if it runs a small
/// convolution, as the installed torch may have no kernels for it. Throws UsageError for a device
/// that is not there, and Error for a named GPU that fails. Any thread may call it.
FIRESIGHT_API DeviceChoice resolve_device(const std::string& name);

/// A sentence for each fault that made `load_detector` take a slower way: a GPU that does not work,
/// or a private LibTorch operator that has changed. Empty for any other detector.
FIRESIGHT_API std::vector<std::string> fallbacks(const Detector& detector);

}  // namespace firesight
