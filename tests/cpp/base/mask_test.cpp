#include "firesight/base/mask.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_images.hpp"

using namespace firesight;

TEST_CASE("a picture's pixel is in the mask when it is above half the brightest") {
  Image picture = made::flat({4, 1}, made::kBlack, {1, 0, 2, 1}, {0, 0, 200});
  made::fill_box(picture, {2, 0, 3, 1}, {100, 100, 100});
  made::fill_box(picture, {3, 0, 4, 1}, {101, 0, 0});
  CHECK(made::rows_of(Mask::from_picture(picture)) == made::MaskRows{".#.#"});
  CHECK(Mask::from_picture(made::flat({4, 1}, {1, 1, 1})).area() == 4);
  CHECK(Mask::from_picture(made::flat({4, 1})).area() == 0);
  CHECK_THROWS_AS(Mask(Size{0, 1}), Error);
}

TEST_CASE("masks are measured and compared") {
  const Mask a = made::mask_from({"##..", "#..."});
  const Mask b = made::mask_from({".##.", "#..#"});
  const Mask none = made::box_mask({4, 2}, {});
  CHECK(a.area() == 3);
  CHECK(a.area_ratio() == 3.0 / 8);
  CHECK(shared_area(a, b) == 2);
  CHECK(iou(a, b) == 2.0 / 5);
  CHECK(iou(none, none) == 0);
  CHECK(Mask().area() == 0);
  CHECK_THROWS_AS(iou(a, made::box_mask({2, 4}, {})), UsageError);
}

TEST_CASE("regions join at corners and from below, and the largest comes first") {
  const std::vector<Region> regions = find_regions(made::mask_from({
      "#..#.#",  //
      "...#.#",  //
      "#...#.",  //
      "#.....",
  }));
  REQUIRE(regions.size() == 3);
  CHECK(regions[0].box == Box{3, 0, 6, 3});
  CHECK(regions[0].area == 5);
  CHECK(regions[1].box == Box{0, 2, 1, 4});
  CHECK(regions[2].box == Box{0, 0, 1, 1});
  CHECK(find_regions(made::box_mask({3, 3}, {})).empty());
}

TEST_CASE("a tint takes the mask's pixels halfway to cyan") {
  Image image = made::flat({2, 1}, {200, 101, 1});
  tint(image, made::mask_from({".#"}));
  CHECK(made::pixel_at(image, 0, 0) == made::Rgb{200, 101, 1});
  CHECK(made::pixel_at(image, 1, 0) == made::Rgb{100, 178, 128});
  CHECK_THROWS_AS(tint(image, made::mask_from({"#"})), UsageError);
}
