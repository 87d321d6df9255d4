#include "nn/device.hpp"

#include <dlfcn.h>
#include <omp.h>

#include <filesystem>

#include "core/fail.hpp"
#include "nn/onednn.hpp"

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

}  // namespace

at::Device choose_device(const std::string& name) {
  if (name == "cpu") return at::kCPU;
  const int count = kHasCudaKernels && at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0;
  if (name == "auto") return count > 0 ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU);
  for (int i = 0; i < count; ++i) {
    if (name == "cuda" || name == fmt::format("cuda:{}", i)) {
      return {at::kCUDA, static_cast<c10::DeviceIndex>(i)};
    }
  }
  fail<UsageError>("device must be auto, cpu, cuda or cuda:N with {} CUDA devices here, not \"{}\"",
                   count, name);
}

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
