/// A model's file must not pass for one of another format.
#pragma once

#include <filesystem>

#include "base/text.hpp"

namespace firesight {

/// Throws UsageError if the name's extension promises a format that firesight does not write.
inline void check_model_name(const std::filesystem::path& path) {
  constexpr std::string_view kOtherFormats =
      " .onnx .ort .pt .pth .pt2 .pte .ptl .bin .ckpt .pkl .pickle .torchscript .ts .jit .engine"
      " .trt .plan .tflite .pb .h5 .hdf5 .keras .xml .blob .mlmodel .mlpackage .ncnn .param .mnn"
      " .rknn .hef .pdmodel .pdparams .caffemodel .weights .gguf .npz .npy .json .yaml .zip .tar "
      ".gz ";
  const std::string extension = lower(path.extension().string());
  if (kOtherFormats.find(fmt::format(" {} ", extension)) == std::string_view::npos) return;
  fail<UsageError>("{}: firesight cannot write {} files; it writes models as .safetensors",
                   path.string(), extension);
}

}  // namespace firesight
