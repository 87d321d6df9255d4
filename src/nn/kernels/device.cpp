#include "nn/kernels/device.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include <filesystem>

#include "base/fail.hpp"
#include "nn/kernels/device_choice.hpp"
#include "nn/kernels/onednn.hpp"

namespace firesight {
namespace {

/// libtorch.so brings in the CUDA kernels, which are slow to load and of no use without NVIDIA's
/// driver. It lies beside the library that we link.
bool load_cuda_kernels() noexcept {
  Dl_info linked{};
  return dlopen("libcuda.so.1", RTLD_LAZY) != nullptr &&
         dladdr(reinterpret_cast<void*>(&at::globalContext), &linked) != 0 &&
         dlopen(std::filesystem::path(linked.dli_fname).replace_filename("libtorch.so").c_str(),
                RTLD_LAZY) != nullptr;
}

// Before any other call, as LibTorch remembers what it found at first.
const bool kHasCudaKernels = load_cuda_kernels();

// A forked child would wait for ever for OpenMP threads that only its parent has. Each thread has
// its own, and only the one that forks lives on, so that one ends them. Both sides then start anew.
[[maybe_unused]] const int kForkHandler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

/// Tries a kernel of LibTorch's own and one of cuDNN's, as each is built for its own list of GPUs.
std::string fault_of_gpu(int index) {
  try {
    const at::Device gpu(at::kCUDA, static_cast<c10::DeviceIndex>(index));
    const at::Tensor ones = at::ones({1, 1, 3, 3}, at::TensorOptions(gpu).dtype(at::kFloat));
    return at::conv2d(ones, ones).item<float>() == 9 ? "" : "it gives a wrong sum";
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    return std::string(cause.substr(0, cause.find('\n')));
  }
}

}  // namespace

DeviceChoice resolve_device(const std::string& name) {
  const bool cuda = name != "cpu" && kHasCudaKernels && at::hasCUDA();
  return choose_among(name, cuda ? at::detail::getCUDAHooks().deviceCount() : 0, fault_of_gpu);
}

at::Device choose_device(const std::string& name) { return {resolve_device(name).device}; }

bool has_bf16(at::Device device) {
  return device.is_cpu() ? onednn::has_bf16()
                         : at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();
}

int choose_threads(int threads) {
  check_range("threads", threads, 0, 1024);
  return threads > 0 ? threads : at::get_num_threads();
}

void teach_malloc_large_blocks() {
  static_cast<void>(at::empty({31 << 20}, at::kByte));  // it learns up to 32 MiB
}

// at::get_num_threads also runs LibTorch's once-a-thread set-up, which would undo ours later.
ThreadScope::ThreadScope(int threads) : before_(at::get_num_threads()) {
  omp_set_num_threads(threads);
}

ThreadScope::~ThreadScope() { omp_set_num_threads(before_); }

}  // namespace firesight
