/// OpenCV's `cv::Mat` as an image. Header-only: link OpenCV's core and imgproc yourself.
///
/// A Mat does not record its channel order, and every ImageView is RGB. So nothing converts
/// implicitly, and each function says which order it takes. RGB is read in place. BGR, which
/// `cv::imread` and `cv::VideoCapture` give, costs one reordering pass into a new Image.
///
/// Rows may have any stride, so a region of interest will do; boxes are then in its coordinates.
/// Anything but a two-dimensional CV_8UC3 Mat throws UsageError, and an empty one Error. Mats are
/// only read, so threads may share them.
#pragma once

#include <opencv2/imgproc.hpp>
#include <optional>
#include <string>

#include "firesight/base/error.hpp"
#include "firesight/detector.hpp"

namespace firesight {

/// Over the same memory, which must outlive the view.
inline ImageView view_rgb(const cv::Mat& rgb) {
  if (rgb.empty()) throw Error("the cv::Mat is empty, as it is when cv::imread fails");
  if (rgb.dims != 2 || rgb.type() != CV_8UC3) {
    throw UsageError("a cv::Mat must be CV_8UC3 with 2 dimensions, not " +
                     cv::typeToString(rgb.type()) + " with " + std::to_string(rgb.dims));
  }
  return {rgb.data, {rgb.cols, rgb.rows}, static_cast<ptrdiff_t>(rgb.step[0])};
}

/// The same pixels in RGB order.
inline Image from_bgr(const cv::Mat& bgr) {
  Image image(view_rgb(bgr).size);
  cv::Mat rgb(bgr.size(), CV_8UC3, image.row(0));
  cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
  return image;
}

/// Searches a BGR Mat. `reference`, which is BGR too, takes the place of `options.reference`.
inline Detections detect(const Detector& detector, const cv::Mat& bgr, DetectOptions options = {},
                         const std::optional<cv::Mat>& reference = {}) {
  Image reordered;
  if (reference) options.reference = reordered = from_bgr(*reference);
  return detector.detect(from_bgr(bgr), options);
}

inline cv::Rect2f to_rect(const Box& box) { return {box.x1, box.y1, box.width(), box.height()}; }

}  // namespace firesight
