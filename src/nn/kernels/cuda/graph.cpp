#include "nn/kernels/graph.hpp"

#include <ATen/cuda/CUDAGraph.h>

#include "firesight/export.hpp"

namespace firesight {
namespace {

class CudaGraph final : public Graph {
 public:
  // CUDA cannot record the default stream, and libraries set a stream up on its first use.
  void record(std::function<void()> work) override {
    c10::cuda::getCurrentCUDAStream().synchronize();
    const c10::cuda::CUDAStream side = c10::cuda::getStreamFromPool();
    const c10::cuda::CUDAStreamGuard guard(side);
    work();
    side.synchronize();
    graph_.capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      graph_.capture_end();  // or the stream would go on recording
      throw;
    }
    graph_.capture_end();
  }

  void replay() override { graph_.replay(); }

 private:
  at::cuda::CUDAGraph graph_;
};

}  // namespace
}  // namespace firesight

extern "C" FIRESIGHT_API firesight::Graph* firesight_new_cuda_graph() {
  return new firesight::CudaGraph;
}
