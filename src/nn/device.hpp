/// Where the work runs, and on how many threads.
#pragma once

#include <string>

#include "nn/torch.hpp"

namespace firesight {

/// "auto" is CUDA when present. Throws UsageError for a device that is not there.
at::Device choose_device(const std::string& name);

/// 0 becomes LibTorch's own number.
int choose_threads(int threads);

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
