#include "firesight/base/image_header.hpp"

#include <doctest/doctest.h>

#include <map>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "made_images.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

namespace {

// Pillow wrote all of these. The pictures are 5 x 3 pixels, and the JPEG has orientation 6.
constexpr auto kTurnedExif = "4578696600004d4d002a00000008000101120003000000010006000000000000";

std::map<ImageFormat, std::string> tiny_pictures() {
  using made::from_hex;
  return {
      {ImageFormat::kPng, made::tiny_png()},
      {ImageFormat::kWebp,
       from_hex("524946461a000000574542505650384c0e0000002f04800000071011fd0f4444ff03")},
      {ImageFormat::kTiff,
       from_hex("49492a00080000000a0000010400010000000500000001010400010000000300000002010300010000"
                "0008000000030103000100000001000000060103000100000001000000110104000100000086000000"
                "15010300010000000100000016010400010000000300000017010400010000000f0000001c01030001"
                "0000000100000000000000000000000000000000000000000000")},
      {ImageFormat::kBmp,
       from_hex("424d4a000000000000003e00000028000000050000000300000001000100000000000c000000c40e00"
                "00c40e0000020000000200000000000000ffffff00000000000000000000000000")},
      {ImageFormat::kJpeg,
       from_hex("ffd8ffe000104a46494600010100000100010000ffe100224578696600004d4d002a00000008000101"
                "120003000000010006000000000000ffdb004300080606070605080707070909080a0c140d0c0b0b0c"
                "1912130f141d1a1f1e1d1a1c1c20242e2720222c231c1c2837292c30313434341f27393d38323c2e33"
                "3432ffc0000b080003000501011100ffc40014000100000000000000000000000000000008ffc40014"
                "100100000000000000000000000000000000ffda0008010100003f003fbfffd9")}};
}

}  // namespace

TEST_CASE("each format is told by its first bytes, and gives its size") {
  const Scratch folder;
  for (const auto& [format, bytes] : tiny_pictures()) {
    CAPTURE(static_cast<int>(format));
    CHECK(image_format(bytes.substr(0, 32)) == format);
    const ImageHeader header = read_image_header(bytes, format);
    CHECK(header.width == 5);
    CHECK(header.height == 3);
    const bool turned = format == ImageFormat::kJpeg;
    CHECK(header.orientation == (turned ? 6 : 1));
    CHECK(read_image_size(made::put_file(folder.path / "a.jpg", bytes)) ==
          (turned ? Size{3, 5} : Size{5, 3}));
    CHECK_THROWS_WITH_AS(read_image_header(bytes.substr(0, 19), format), Contains("cut short"),
                         Error);
  }
  CHECK(image_format("....ftypheic") == ImageFormat::kHeif);
  CHECK(image_format("BMW is a make of car") == ImageFormat::kUnknown);
  CHECK(image_format("") == ImageFormat::kUnknown);
  CHECK_THROWS_WITH_AS(read_image_size(made::put_file(folder.path / "b.jpg", "<html>")),
                       Contains("b.jpg: not a JPEG"), Error);
}

TEST_CASE("an EXIF orientation that is missing or impossible is upright") {
  std::string exif = made::from_hex(kTurnedExif);
  CHECK(exif_orientation(exif) == 6);
  CHECK(exif_orientation(exif.substr(6)) == 6);
  CHECK(exif_orientation(exif.substr(0, 20)) == 1);
  CHECK(exif_orientation("") == 1);
  exif.at(25) = 9;
  CHECK(exif_orientation(exif) == 1);
  CHECK(upright_size({5, 3}, 4) == Size{5, 3});
  CHECK(upright_size({5, 3}, 5) == Size{3, 5});
}

TEST_CASE("a picture's name is told by its extension, in either case") {
  for (const char* name : {"a.jpg", "b/c.JPEG", "d.heic"}) CHECK(has_picture_name(name));
  for (const char* name : {"a.jpg.txt", "png", "a.mp4", ""}) CHECK_FALSE(has_picture_name(name));
}
