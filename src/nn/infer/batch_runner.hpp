/// Runs a floating-point network on batches of frames: the path of every GPU. A shape that comes
/// again is recorded as a graph. On a CPU the same lines run, with a "graph" that repeats the
/// calls.
#pragma once

#include <mutex>

#include "nn/kernels/graph.hpp"
#include "nn/layers/network.hpp"

namespace firesight {

class BatchRunner {
 public:
  explicit BatchRunner(const Network& network) : network_(network) {}

  /// Each frame's boxes, in its own pixels. Threads take turns.
  std::vector<Detections> run(const at::Tensor& frames, float threshold,
                              const ProgressCallback& progress = {});

 private:
  struct Recording {
    Activation input;
    Activations outputs;
    std::unique_ptr<Graph> graph;
  };

  /// The results are valid until the next call.
  Activations trunk(const Activation& input);

  const Network& network_;
  std::mutex mutex_;
  std::vector<int64_t> last_shape_;
  std::map<std::vector<int64_t>, std::unique_ptr<Recording>> recordings_;
};

}  // namespace firesight
