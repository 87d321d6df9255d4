#include "firesight/detect/tiling.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"

using namespace firesight;

TEST_CASE("tiles are equal, lie inside, reach both ends and overlap by a fifth") {
  Random random(2);
  for (int round = 0; round < 100; ++round) {
    const Size image{1 + random.below(4000), 1};
    const int side = 128 + random.below(1000);
    const std::vector<Tile> tiles = make_tiles(image, side);
    CHECK(tiles.front().x == 0);
    CHECK(tiles.back().x + tiles.back().size.width == image.width);
    for (size_t i = 1; i < tiles.size(); ++i) {
      CHECK(tiles[i].size == tiles[0].size);
      CHECK(tiles[i].x - tiles[i - 1].x <= 0.8 * side);
    }
  }
}

TEST_CASE("neighbouring plumes and other classes stay apart") {
  const Tile left{0, 0, {100, 100}};
  const Tile right{80, 0, {100, 100}};
  const Detections merged = merge_tiles({
      {left, {{{60, 10, 100, 30}, 0.9F, 0}, {{60, 28, 100, 60}, 0.5F, 0}}},
      {right, {{{0, 10, 50, 30}, 0.7F, 0}, {{0, 28, 50, 60}, 0.6F, 1}}},
  });
  CHECK(merged == Detections{{{60, 10, 130, 30}, 0.9F, 0},
                             {{80, 28, 130, 60}, 0.6F, 1},
                             {{60, 28, 100, 60}, 0.5F, 0}});
}

TEST_CASE("a small image is one tile, and no tiles give no boxes") {
  const std::vector<Tile> tiles = make_tiles({100, 60}, 128);
  REQUIRE(tiles.size() == 1);
  CHECK(tiles[0].bounds() == Box{0, 0, 100, 60});
  CHECK(Tile{3, 4, {10, 20}}.bounds() == Box{3, 4, 13, 24});
  CHECK(merge_tiles({}).empty());
}
