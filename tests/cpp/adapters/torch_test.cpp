#include "firesight/adapters/torch.hpp"

#include <doctest/doctest.h>

#include "adapters/recording_detector.hpp"
#include "firesight/adapters/opencv.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/pipeline.hpp"

using namespace firesight;

namespace {

at::Tensor tensor_of(Image image) {
  return at::from_blob(image.row(0), {image.size().height, image.size().width, 3}, at::kByte)
      .clone();
}

}  // namespace

TEST_CASE("a tensor is read in place where its pixels lie side by side") {
  const Image image = render_scene({97, 65}).image;
  const at::Tensor crop = tensor_of(image).narrow(0, 9, 30).narrow(1, 7, 41);
  const ImageView expected = image.view().crop(7, 9, {41, 30});
  const made::RecordingDetector detector;
  for (const at::Tensor& frame : {crop, crop.permute({2, 0, 1})}) {
    detect(detector, frame);
    CHECK(detector.address == crop.const_data_ptr());
    CHECK(made::same_pixels(detector.image, expected));
  }

  const at::Tensor planes = crop.permute({2, 0, 1}).contiguous();
  const at::Tensor columns = crop.transpose(0, 1).contiguous().transpose(0, 1);
  for (const at::Tensor& frame : {planes, columns}) {
    detect(detector, frame);
    CHECK(made::same_pixels(detector.image, expected));
    CHECK_THROWS_AS(view_rgb(frame), UsageError);
  }

  detect(detector, crop.narrow(0, 0, 1).expand({5, 41, 3}));
  CHECK(made::same_pixels(detector.image.view().crop(0, 4, {41, 1}), expected.crop(0, 0, {41, 1})));
}

TEST_CASE("a tensor that is no frame is refused") {
  const made::RecordingDetector detector;
  const at::Tensor good = at::zeros({8, 8, 3}, at::kByte);
  for (const at::Tensor& bad : {at::Tensor(), good.to(at::kFloat), good.to(at::kMeta),
                                good.to_sparse(), good[0], good.narrow(2, 0, 2)}) {
    CHECK_THROWS_AS(detect(detector, bad), UsageError);
    CHECK_THROWS_AS(detect_frames(detector, bad), UsageError);
  }
  CHECK_THROWS_WITH(detect(detector, good.unsqueeze(0)),
                    "a frame must be H x W x 3 or 3 x H x W, not [1, 8, 8, 3]");
  CHECK_THROWS_WITH(detect(detector, good.to(at::kFloat)),
                    "a tensor must be dense uint8 on the CPU or CUDA, not Strided Float on cpu");
  CHECK_THROWS_AS(detect(detector, good.narrow(0, 0, 0)), Error);
}

TEST_CASE("the bundled model gives the same boxes for an image, a tensor and a BGR Mat") {
  const auto detector = load_detector(Model::bundled(), {.device = "cpu", .threads = 1});
  Image image = render_scene().image;
  const Detections expected = detector->detect(image);
  REQUIRE(expected.size() == 1);

  const at::Tensor frame = tensor_of(image);
  CHECK((detect(*detector, frame) == expected));
  CHECK((detect(*detector, frame.permute({2, 0, 1}).contiguous()) == expected));
  const at::Tensor flipped = frame.flip(2).contiguous();
  const cv::Mat bgr(image.size().height, image.size().width, CV_8UC3, flipped.data_ptr());
  CHECK((detect(*detector, bgr) == expected));
  CHECK((detect(*detector, view_rgb(bgr)) != expected));

  const Image clear = render_scene(kSceneSize, 0, /*smoke=*/false).image;
  const auto batch = detect_frames(*detector, at::stack({tensor_of(clear), frame}));
  REQUIRE(batch.size() == 2);
  CHECK(batch[0].empty());
  REQUIRE(batch[1].size() == 1);
  CHECK(iou(batch[1][0].box, expected[0].box) > 0.999);
}
