/// LibTorch's `at::Tensor` as an image. Header-only: link `firesight::nn`, and the LibTorch that it
/// was built with.
///
/// A frame is RGB of uint8, H x W x 3 or 3 x H x W; where both fit, it is the first. It is read in
/// place if each pixel's three values lie side by side in memory, whatever the stride of its rows.
/// That holds for crops of H x W x 3, and for its permutation to 3 x H x W. Other types, shapes and
/// layouts throw UsageError, as do devices but the CPU and CUDA. Tensors are only read, so threads
/// may share them.
#pragma once

#include <ATen/DLConvertor.h>

#include "firesight/base/error.hpp"
#include "firesight/model.hpp"

namespace firesight {
namespace detail {

inline void check_dense(const at::Tensor& frames) {
  if (!frames.defined()) throw UsageError("the tensor is undefined");
  if (frames.is_nested() || frames.layout() != at::kStrided || frames.scalar_type() != at::kByte ||
      !(frames.is_cpu() || frames.is_cuda())) {
    throw UsageError(c10::str("a tensor must be dense uint8 on the CPU or CUDA, not ",
                              frames.is_nested() ? "nested " : "", frames.layout(), " ",
                              frames.scalar_type(), " on ", frames.device()));
  }
}

/// H x W x 3 over the same memory.
inline at::Tensor as_pixels(const at::Tensor& frame) {
  check_dense(frame);
  if (frame.dim() != 3 || (frame.size(2) != 3 && frame.size(0) != 3))
    throw UsageError(c10::str("a frame must be H x W x 3 or 3 x H x W, not ", frame.sizes()));
  at::Tensor pixels = frame.size(2) == 3 ? frame : frame.permute({1, 2, 0});
  check_image_size(pixels.size(1), pixels.size(0));
  return pixels;
}

inline bool is_interleaved(const at::Tensor& pixels) {
  return pixels[0].is_contiguous() &&
         (pixels.size(0) == 1 || pixels.stride(0) >= 3 * pixels.size(1));
}

}  // namespace detail

/// Over the same memory, which must outlive the view. Throws UsageError where that takes a copy.
inline ImageView view_rgb(const at::Tensor& frame) {
  const at::Tensor pixels = detail::as_pixels(frame);
  if (!pixels.is_cpu() || !detail::is_interleaved(pixels)) {
    throw UsageError(c10::str("a view needs pixels side by side on the CPU, not strides ",
                              frame.strides(), " on ", frame.device(),
                              "; make the tensor a contiguous H x W x 3 there"));
  }
  return {pixels.const_data_ptr<uint8_t>(),
          {static_cast<int>(pixels.size(1)), static_cast<int>(pixels.size(0))},
          std::max(pixels.stride(0), 3 * pixels.size(1))};
}

/// Searches N frames, as `detect_frames` of model.hpp does: in place on the detector's own GPU.
inline std::vector<Detections> detect_frames(const Detector& detector, const at::Tensor& frames,
                                             const DetectOptions& options = {}) {
  detail::check_dense(frames);
  return detect_frames(detector, at::toDLPack(frames), options);
}

/// Searches one frame. Separate colour planes on the CPU cost one interleaving pass.
inline Detections detect(const Detector& detector, const at::Tensor& frame,
                         const DetectOptions& options = {}) {
  const at::Tensor pixels = detail::as_pixels(frame);
  if (pixels.is_cuda()) return detect_frames(detector, pixels, options).front();
  return detector.detect(view_rgb(detail::is_interleaved(pixels) ? pixels : pixels.contiguous()),
                         options);
}

}  // namespace firesight
