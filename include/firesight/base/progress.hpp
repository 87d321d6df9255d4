/// Progress and cancellation for long calls. The library itself never prints.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace firesight {

struct Progress {
  std::string stage;   ///< "detect", "check", "transfer", "train", "validate", ...
  int64_t done = 0;    ///< Units of the stage finished so far.
  int64_t total = 0;   ///< 0 where unknown.
  std::string detail;  ///< A few words to show beside a bar.
};

/// Called on the calling thread, also while that thread waits. Throw from it to cancel: the call
/// stops its workers, keeps what is worth keeping and lets the exception through.
using ProgressCallback = std::function<void(const Progress&)>;

}  // namespace firesight
