/// Between firesight's images and OpenCV's.
#pragma once

#include <opencv2/core.hpp>

#include "firesight/base/image_header.hpp"

namespace firesight {

/// Over the same memory, still in RGB order.
inline cv::Mat as_mat(const ImageView& image) {
  return {image.size.height, image.size.width, CV_8UC3, const_cast<uint8_t*>(image.data),
          static_cast<size_t>(image.stride)};
}

/// Undoes an EXIF orientation, from 1 to 8.
inline Image upright(const Image& stored, int orientation) {
  if (orientation == 1) return stored;
  Image result(upright_size(stored.size(), orientation));
  cv::Mat from = as_mat(stored);
  cv::Mat to = as_mat(result);
  if (orientation >= 5) {
    cv::transpose(from, to);
    from = to;
  }
  constexpr int kFlips[] = {1, -1, 0};  // left to right, both ways, top to bottom
  if (orientation != 5) cv::flip(from, to, kFlips[(orientation - 2) % 4]);
  return result;
}

}  // namespace firesight
