# Defines the target LibTorch from LibTorch_ROOT, or else from Python's torch package.
# find_package(Torch) is of no use: with a CUDA wheel it demands a CUDA toolkit, which we do not need.

if(NOT LibTorch_ROOT)
  if(NOT Python_EXECUTABLE)
    find_package(Python QUIET COMPONENTS Interpreter)
  endif()
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
            "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    OUTPUT_VARIABLE LibTorch_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT EXISTS "${LibTorch_ROOT}/lib/libtorch_cpu.so")
  message(FATAL_ERROR "firesight needs LibTorch 2.11 or later. Run\n  pip install torch\n"
                      "or pass -DLibTorch_ROOT=FOLDER, or -DFIRESIGHT_NN=OFF to do without.")
endif()

add_library(LibTorch INTERFACE IMPORTED)
target_include_directories(LibTorch INTERFACE ${LibTorch_ROOT}/include)
# src/nn/kernels/device.cpp loads the CUDA kernels, where there is a driver for them.
target_link_libraries(LibTorch INTERFACE
  ${LibTorch_ROOT}/lib/libtorch_cpu.so ${LibTorch_ROOT}/lib/libc10.so OpenMP::OpenMP_CXX)

# CUDA graphs alone need CUDA's headers. They come with a CUDA wheel of torch, or with a toolkit.
file(GLOB wheel_headers ${LibTorch_ROOT}/../nvidia/*/include ${LibTorch_ROOT}/../triton/backends/nvidia/include)
foreach(header cuda_runtime_api.h crt/host_defines.h)
  string(MAKE_C_IDENTIFIER ${header} name)
  find_path(${name} ${header} HINTS ${wheel_headers} $ENV{CUDA_HOME}/include /usr/local/cuda/include NO_CACHE)
endforeach()
if(EXISTS ${LibTorch_ROOT}/lib/libtorch_cuda.so AND cuda_runtime_api_h AND crt_host_defines_h)
  add_library(LibTorchCuda INTERFACE IMPORTED)
  target_include_directories(LibTorchCuda INTERFACE ${cuda_runtime_api_h} ${crt_host_defines_h})
  target_link_libraries(LibTorchCuda INTERFACE
    LibTorch ${LibTorch_ROOT}/lib/libtorch_cuda.so ${LibTorch_ROOT}/lib/libc10_cuda.so)
endif()
