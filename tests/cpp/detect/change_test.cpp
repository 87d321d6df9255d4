#include "firesight/detect/change.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "detect/detail_pyramid.hpp"
#include "firesight/base/error.hpp"
#include "made_frames.hpp"
#include "made_images.hpp"

using namespace firesight;

TEST_CASE("alignment finds how far the camera shook") {
  const Image wide = made::ground(1);
  const Alignment found =
      align(wide.view().crop(8, 4, {140, 100}), wide.view().crop(4, 6, {140, 100}));
  CHECK(found.same_view);
  const auto reduced = [&](int x, int y) {
    return detail_pyramid(wide.view().crop(x, y, {140, 100}));
  };
  CHECK(align(*reduced(8, 4), *reduced(4, 6)).dx == found.dx);
  CHECK(std::abs(found.dx - 4) < 0.25);
  CHECK(std::abs(found.dy + 2) < 0.25);
  CHECK(align(made::flat({9, 9}), made::flat({9, 9}, made::kWhite)).same_view);
  CHECK_FALSE(align(wide, made::ground(2)).same_view);
  CHECK_FALSE(align(wide, made::ground(1, 0, 2)).same_view);
  CHECK_THROWS_AS(align(wide, ImageView{}), Error);
}

TEST_CASE("a change image shows a plume by its formula, and not a change of exposure") {
  const Image earlier = made::ground(1);
  const Image frame = made::painted(earlier, [](int x, int y, int colour, int value) {
    const bool plume = x >= 60 && x < 72 && y >= 48 && y < 60;
    return value + 20 + (plume ? std::array{16, 0, -48}[colour] : 0);
  });
  const Image change = change_between(frame, earlier).value();
  CHECK(change.size() == Size{80, 60});
  // 128 + 127 d / (|d| + 16), for d = 16, 0 and -48.
  CHECK(made::pixel_at(change, 33, 27) == made::Rgb{192, kNoChange, 33});
  CHECK(made::pixel_at(change, 10, 10) == made::Rgb{kNoChange, kNoChange, kNoChange});
}

TEST_CASE("the same picture, another view and another size give no change image") {
  CHECK_FALSE(change_between(made::ground(1), made::ground(1)));
  CHECK_FALSE(change_between(made::ground(1), made::ground(2)));
  CHECK_FALSE(change_between(made::ground(1), made::ground(1, 0, 2)));
  CHECK(half_of({5, 4}) == Size{3, 2});
  CHECK(change_between(made::flat({5, 1}), made::flat({5, 1}, made::kSoot)).value().size() ==
        Size{3, 1});
}
