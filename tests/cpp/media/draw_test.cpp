#include "firesight/media/draw.hpp"

#include <doctest/doctest.h>

#include "made_frames.hpp"
#include "pixel_error.hpp"

using namespace firesight;

TEST_CASE(
    "a box is outlined in its class's colour, with its label above and its inside untouched") {
  const Image plain = made::ground(0);
  Image drawn(plain.view());
  draw(drawn, {{made::kFire, 0.9F, 1}}, {"smoke", "flame"});
  const uint8_t* edge = drawn.view().crop(60, 50, {1, 1}).data;
  CHECK(std::vector<int>(edge, edge + 3) == std::vector{20, 110, 230});
  const auto change = [&](int x, int y, Size size) {
    return pixel_error(drawn.view().crop(x, y, size), plain.view().crop(x, y, size));
  };
  CHECK(change(60, 28, {40, 10}) > 30);
  CHECK(change(63, 43, {14, 14}) == 0);
  CHECK(change(0, 63, {160, 57}) == 0);
}

TEST_CASE("a rendered scene follows its seed, and its plume lies in its box") {
  const Size size{160, 120};
  const auto [smoky, plume] = render_scene(size, 3);
  const auto [clear, none] = render_scene(size, 3, /*smoke=*/false);
  CHECK(pixel_error(smoky, render_scene(size, 3).image) == 0);
  CHECK(pixel_error(smoky, render_scene(size, 4).image) > 1);
  CHECK(none.area() == 0);
  REQUIRE(plume.area() > 0);
  REQUIRE(intersection(plume, size.bounds()) == plume);
  const auto x = static_cast<int>(plume.x1), y = static_cast<int>(plume.y1);
  const Size part{static_cast<int>(plume.width()), static_cast<int>(plume.height())};
  const double inside = pixel_error(smoky.view().crop(x, y, part), clear.view().crop(x, y, part));
  CHECK(inside * plume.area() > 0.8 * pixel_error(smoky, clear) * size.bounds().area());
  CHECK(inside > 3);
}
