/// Work that is recorded once and then repeated. On CUDA that is one launch in place of hundreds.
#pragma once

#include <functional>

namespace firesight {

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  virtual ~Graph() = default;

  /// `work` may not wait for the device. A replay reads and fills the same tensors again.
  virtual void record(std::function<void()> work) = 0;
  virtual void replay() = 0;
};

}  // namespace firesight

/// In the plug-in libfiresight_cuda.so: the only code that links LibTorch's CUDA libraries, which a
/// CPU-only torch lacks.
extern "C" firesight::Graph* firesight_new_cuda_graph();
