#include "firesight/adapters/opencv.hpp"

#include <doctest/doctest.h>

#include "adapters/recording_detector.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/pipeline.hpp"

using namespace firesight;

namespace {

cv::Mat bgr_mat(const ImageView& image) {
  cv::Mat3b bgr(image.size.height, image.size.width);
  for (int y = 0; y < bgr.rows; ++y) {
    const uint8_t* rgb = image.row(y);
    for (int x = 0; x < bgr.cols; ++x, rgb += 3) bgr(y, x) = cv::Vec3b(rgb[2], rgb[1], rgb[0]);
  }
  return bgr;
}

}  // namespace

static_assert(!std::is_convertible_v<cv::Mat, ImageView>, "it would be read in the wrong order");

TEST_CASE("a BGR Mat and its reference reach the detector as RGB, whatever their stride") {
  const Image now = render_scene({97, 65}).image;
  const Image before = render_scene({97, 65}, 1).image;
  const cv::Mat frame = bgr_mat(now);
  const made::RecordingDetector detector;
  for (const cv::Rect part : {cv::Rect(0, 0, 97, 65), cv::Rect(7, 9, 41, 30), cv::Rect(3, 5, 50, 1),
                              cv::Rect(96, 0, 1, 65)}) {
    const auto crop = [&](const ImageView& image) {
      return image.crop(part.x, part.y, {part.width, part.height});
    };
    detect(detector, frame(part), {.threshold = 0.25F}, bgr_mat(before)(part));
    CHECK(made::same_pixels(detector.image, crop(now)));
    CHECK(made::same_pixels(detector.reference.value(), crop(before)));
    CHECK(detector.threshold == 0.25F);
  }
  detect(detector, frame);
  CHECK_FALSE(detector.reference.has_value());
  CHECK(cv::norm(frame, bgr_mat(now)) == 0);
}

TEST_CASE("an RGB Mat is viewed in place") {
  const cv::Mat rgb(20, 30, CV_8UC3);
  const ImageView view = view_rgb(rgb(cv::Rect(2, 3, 10, 5)));
  CHECK(view.data - rgb.data == 3 * 90 + 2 * 3);
  CHECK(view.size == Size{10, 5});
  CHECK(view.stride == 90);
}

TEST_CASE("a Mat that is no colour picture is refused") {
  const made::RecordingDetector detector;
  for (const int type : {CV_8UC1, CV_8UC4, CV_8SC3, CV_16UC3, CV_32FC3})
    CHECK_THROWS_AS(detect(detector, cv::Mat(8, 8, type)), UsageError);
  CHECK_THROWS_WITH(from_bgr(cv::Mat(8, 8, CV_32FC3)),
                    "a cv::Mat must be CV_8UC3 with 2 dimensions, not CV_32FC3 with 2");
  CHECK_THROWS_AS(view_rgb(cv::Mat(std::vector{4, 4, 4}, CV_8UC3)), UsageError);
  const char* const empty = "the cv::Mat is empty, as it is when cv::imread fails";
  CHECK_THROWS_WITH(detect(detector, cv::Mat()), empty);
  CHECK_THROWS_WITH(detect(detector, cv::Mat(8, 8, CV_8UC3), {}, cv::Mat()), empty);
}

TEST_CASE("a box becomes a rectangle") {
  CHECK(to_rect({10, 20, 50.5F, 60}) == cv::Rect2f(10, 20, 40.5F, 40));
}
