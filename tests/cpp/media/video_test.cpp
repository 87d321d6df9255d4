#include "firesight/media/video.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/media/image_io.hpp"
#include "pixel_error.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a written video reads back with its frames and their times") {
  const Scratch folder;
  const Image frame = render_scene({97, 65}).image;
  const std::vector<double> times{0, 0.04, 0.5, 60.5};
  VideoWriter writer(folder.path / "clip.mp4", frame.size());
  for (const double time : times) writer.write(frame, time);
  CHECK_FALSE(std::filesystem::exists(folder.path / "clip.mp4"));
  writer.finish();

  VideoReader reader(folder.path / "clip.mp4");
  CHECK(reader.estimated_frames() == 4);
  std::vector<double> read;
  while (const auto next = reader.next()) {
    CHECK(next->image.size() == Size{98, 66});
    read.push_back(std::round(next->seconds * 1000) / 1000);
  }
  CHECK(read == times);
  CHECK(looks_like_video(read_head(folder.path / "clip.mp4", 4096)));
  CHECK_FALSE(looks_like_video(encode_thumbnail(frame, 97)));
}

TEST_CASE("a partial video is kept under another name, and its pixels come when they are wanted") {
  const Scratch folder;
  const Image first = render_scene({96, 64}, 1).image, second = render_scene({96, 64}, 2).image;
  VideoWriter writer(folder.path / "clip.mp4", first.size());
  writer.write(first, 0);
  writer.write(second, 1);
  writer.finish(/*partial=*/true);
  CHECK_THROWS_AS(VideoReader(folder.path / "clip.mp4"), Error);

  VideoReader opened(folder.path / "clip.partial.mp4");
  CHECK(opened.next(/*pixels=*/false).value().image.size() == Size{});
  VideoReader moved(std::move(opened));
  CHECK(moved.next(/*pixels=*/false).value().index == 1);
  CHECK(pixel_error(moved.pixels(), second) < pixel_error(first, second) / 2);
  CHECK_FALSE(moved.next());
}

TEST_CASE("a route of JPEG files is a video, in which a damaged frame spoils no other") {
  const Image frame = render_scene({96, 64}).image;
  const std::string jpeg = encode_thumbnail(frame, 96);
  const std::vector parts{jpeg, jpeg.substr(0, jpeg.size() * 3 / 4), jpeg};
  const auto next_jpeg = [&, given = size_t{0}]() mutable {
    return given < parts.size() ? std::optional(parts[given++]) : std::nullopt;
  };
  VideoReader reader(VideoRoute{"", next_jpeg}, {});
  CHECK(pixel_error(reader.next().value().image, frame) < 4);
  CHECK_FALSE(reader.next().value().error.empty());
  CHECK(pixel_error(reader.next().value().image, frame) < 4);
  CHECK_FALSE(reader.next());
}
