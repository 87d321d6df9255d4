#include <doctest/doctest.h>

#include "firesight/firesight.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("the bundled model finds a plume in a file, in bytes and in rows with a stride") {
  const Scratch folder;
  const auto detector = load_detector();
  const auto [image, plume] = render_scene();
  const Detections found = detector->detect(image);
  REQUIRE(found.size() == 1);
  CHECK(iou(found[0].box, plume) > 0.5);
  CHECK(detector->detect(render_scene(kSceneSize, 0, /*smoke=*/false).image).empty());

  write_image(folder.path / "plume.png", image);
  const std::string bytes = read_file(folder.path / "plume.png", kMaxImageBytes);
  CHECK(detect_all(*detector, {folder.path / "plume.png", Encoded{bytes}}) ==
        std::vector{found, found});

  for (const Size size : {Size{601, 433}, Size{900, 433}}) {
    const Image large = render_scene({1000, 500}).image;
    const ImageView window = large.view().crop(7, 9, size);
    CHECK(detector->detect(window, {.threshold = 0.02F}) ==
          detector->detect(Image(window), {.threshold = 0.02F}));
  }
}

TEST_CASE("input sizes") {
  const Architecture light;
  CHECK(light.input_size({640, 480}) == Size{640, 480});
  CHECK(light.input_size({3072, 2048}) == Size{768, 512});
  CHECK(light.input_size({1, 5000}) == Size{1, 768});
  const Architecture standard = Architecture::preset("standard", "resnet50");
  CHECK(standard.input_size({640, 480}) == Size{1066, 800});
  CHECK(standard.input_size({1920, 1080}) == Size{1333, 749});
}

TEST_CASE("a written video reads back with its frames and their times") {
  const Scratch folder;
  const Image frame = render_scene({97, 65}).image;
  const std::vector<double> times{0, 0.04, 0.5, 60.5};
  VideoWriter writer(folder.path / "clip.mp4", frame.size());
  for (const double time : times) writer.write(frame, time);
  CHECK_FALSE(std::filesystem::exists(folder.path / "clip.mp4"));
  writer.finish();

  VideoReader reader(folder.path / "clip.mp4");
  std::vector<double> read;
  while (const auto next = reader.next()) {
    CHECK(next->image.size() == Size{98, 66});
    read.push_back(std::round(next->seconds * 1000) / 1000);
  }
  CHECK(read == times);
}
