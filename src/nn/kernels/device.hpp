/// Where the work runs, and on how many threads.
#pragma once

#include <string>

#include "nn/kernels/torch.hpp"

namespace firesight {

/// "auto" is CUDA when present. Throws UsageError for a device that is not there.
at::Device choose_device(const std::string& name);

/// Whether the device multiplies bf16 in hardware.
bool has_bf16(at::Device device);

/// 0 becomes LibTorch's own number.
int choose_threads(int threads);

/// glibc returns large blocks to the system until it has once freed a larger one, and every image
/// would then fault its activations in afresh. This frees such a block.
void teach_malloc_large_blocks();

/// Sets how many threads LibTorch's operators get when this thread calls them. Unlike
/// `at::set_num_threads`, it leaves the rest of the process alone.
class ThreadScope {
 public:
  explicit ThreadScope(int threads);
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope();

 private:
  int before_;
};

}  // namespace firesight
