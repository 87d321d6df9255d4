#include "firesight/base/perceptual_hash.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_frames.hpp"
#include "made_images.hpp"

using namespace firesight;

TEST_CASE("a hash outlasts size, grain and exposure, and tells views apart") {
  const auto bits_from_first = [](const Image& image) {
    return (PerceptualHash(made::ground(1)).hash().value() ^ PerceptualHash(image).hash().value())
        .count();
  };
  const Image darker = made::painted(made::frame(1, 7), [](int, int, int, int v) { return v / 2; });
  CHECK(bits_from_first(made::ground(1, 0, 2)) <= PerceptualHash::kSameView);
  CHECK(bits_from_first(darker) <= PerceptualHash::kSameView);
  CHECK(bits_from_first(made::ground(2)) > 3 * PerceptualHash::kSameView);
  CHECK_FALSE(PerceptualHash(made::flat({1, 1}, made::kWhite)).hash());
  CHECK_THROWS_AS(PerceptualHash(ImageView{}), Error);
}

TEST_CASE("the change between pictures is that of the patch that changed most") {
  const PerceptualHash plain(made::flat({128, 128}));
  // One of a patch's four pixels gains 120 levels.
  const PerceptualHash spotted(made::flat({128, 128}, made::kBlack, {8, 8, 9, 9}, {120, 120, 120}));
  CHECK(plain.change(spotted) == 30);
  CHECK(spotted.change(plain) == 30);
  CHECK(plain.change(plain) == 0);
}
