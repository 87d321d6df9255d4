#include "firesight/flame/colour_table.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>

#include "firesight/base/error.hpp"
#include "made_images.hpp"

using namespace firesight;

TEST_CASE("the table of one support vector is a ball of colours") {
  // The decision is 0 where the squared distance from (200, 100, 50) is 100.5 levels.
  const ColourTable table(KernelSum({200 / 255.0, 100 / 255.0, 50 / 255.0}, {1}, 400,
                                    std::exp(-400 * 100.5 / (255 * 255))));
  int set = 0;
  for (const uint32_t word : table.words()) set += word == 0 ? 0 : std::popcount(word);
  CHECK(set == 4169);  // the whole points within 10 of the origin (OEIS A000605)
  const int centre = 200 + 256 * 100 + 65536 * 50;
  CHECK((table.words()[centre / 32] >> centre % 32 & 1) == 1);

  Image image = made::flat({3, 1}, {206, 108, 50}, {1, 0, 2, 1}, {206, 108, 51});
  made::fill_box(image, {2, 0, 3, 1}, {50, 100, 200});
  CHECK(made::rows_of(table.mask(image)) == made::MaskRows{"#.."});
  CHECK(made::rows_of(table.mask(image, Channels::kBgr)) == made::MaskRows{"..#"});
  CHECK_THROWS_AS((void)table.mask({}), Error);
  CHECK_THROWS_AS(ColourTable(KernelSum({1, 0}, {1}, 1, 0.5)), Error);
}
