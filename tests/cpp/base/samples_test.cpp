#include "firesight/base/samples.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "firesight/base/error.hpp"

using namespace firesight;

namespace {

using Levels = std::vector<int>;

/// The red of each pixel in a row.
Levels levels(const std::vector<uint16_t>& samples, SampleLayout layout = {{}, 1}) {
  layout.size = {static_cast<int>(samples.size()) / layout.channels, 1};
  const Image image = to_image(samples, layout);
  Levels reds(layout.size.width);
  for (size_t x = 0; x < reds.size(); ++x) reds[x] = image.view().data[3 * x];
  return reds;
}

}  // namespace

TEST_CASE("16-bit samples are read at the depth that they use") {
  CHECK(levels({0, 51, 204}) == Levels{0, 51, 204});
  CHECK(levels({0, 205, 818}) == Levels{0, 51, 204});
  CHECK(levels({0, 819, 3276}) == Levels{0, 51, 204});
  CHECK(levels({0, 3277, 13106}) == Levels{0, 51, 204});
  CHECK(levels({0, 13100, 52400}) == Levels{0, 51, 204});
  CHECK(levels({65535, 819, 3276}) == Levels{255, 51, 204});
}

TEST_CASE("a dark picture that was widened from 8 bits stays dark") {
  CHECK(levels({0, 3 * 257, 12 * 257}) == Levels{0, 3, 12});
  CHECK(levels({0, 3 * 256, 12 * 256}) == Levels{0, 3, 12});
}

TEST_CASE("alpha has a depth of its own") {
  CHECK(levels({819, 4095, 3276, 0}, {{}, 2}) == Levels{51, 255});
  CHECK(levels({819, 65535, 3276, 0}, {{}, 2}) == Levels{51, 255});
  CHECK(levels({13107, 39321}, {{}, 2}) == Levels{133});
  CHECK(levels({13107, 39321}, {.size = {}, .channels = 2, .premultiplied = true}) == Levels{153});
  CHECK_THROWS_WITH_AS(levels({819, 0}, {{}, 2}), doctest::Contains("transparent"), Error);
  CHECK_THROWS_AS(levels({1, 2, 3}, {{}, 2}), UsageError);
}

TEST_CASE("8-bit samples become RGB over white") {
  const auto pixel = [](const std::vector<uint8_t>& samples, bool inverted = false) {
    const Image image =
        to_image(samples, {{1, 1}, static_cast<int>(samples.size()), false, inverted});
    return Levels(image.view().data, image.view().data + 3);
  };
  CHECK(pixel({1, 2, 3}) == Levels{1, 2, 3});
  CHECK(pixel({55}) == Levels{55, 55, 55});
  CHECK(pixel({55}, /*inverted=*/true) == Levels{200, 200, 200});
  CHECK(pixel({255, 100, 0, 51}) == Levels{255, 224, 204});
  CHECK_THROWS_AS(pixel({}), UsageError);
}
