#include "firesight/media/image_io.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/media/draw.hpp"
#include "pixel_error.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a written picture reads back, whatever its name, and a cut one is an error") {
  const Scratch folder;
  const Image whole = render_scene({160, 120}).image;
  const ImageView window = whole.view().crop(3, 5, {97, 65});
  for (const auto& [name, tolerance] : {std::pair{"a.png", 0.0}, {"a.jpg", 3.0}}) {
    write_image(folder.path / name, window);
    std::filesystem::rename(folder.path / name, folder.path / "renamed.bmp");
    CHECK(pixel_error(read_image(folder.path / "renamed.bmp"), window) <= tolerance);
    const std::string bytes = read_file(folder.path / "renamed.bmp", kMaxImageBytes);
    CHECK(looks_like_image(bytes.substr(0, 32)));
    CHECK_THROWS_AS(decode_image(bytes.substr(0, bytes.size() * 3 / 4)), Error);
  }
  CHECK_FALSE(looks_like_image("<html><body>Please log in.</body>"));
  write_file(folder.path / "page.jpg", "<html>");
  CHECK_THROWS_WITH_AS(read_image(folder.path / "page.jpg"), doctest::Contains("page.jpg: not a"),
                       Error);
}

TEST_CASE("a JPEG is decoded no larger than it is needed, and a thumbnail only shrinks") {
  const Image image = render_scene({160, 120}).image;
  const std::string jpeg = encode_thumbnail(image, 1000);
  CHECK(decode_image(jpeg).pixels.size() == Size{160, 120});
  const auto [half, full_size] =
      decode_image(jpeg, [](Size full) { return Size{full.width / 3, full.height / 3}; });
  CHECK(full_size == Size{160, 120});
  CHECK(half.size() == Size{80, 60});
  CHECK(pixel_error(half, decode_image(encode_thumbnail(image, 80)).pixels) < 4);
  CHECK_THROWS_AS(encode_thumbnail(image, 0), UsageError);
}
