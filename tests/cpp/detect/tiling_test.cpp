#include "firesight/detect/tiling.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"
#include "firesight/base/error.hpp"
#include "firesight/detector.hpp"

using namespace firesight;

namespace {

/// Boxes all that is not black. It is blind in frames wider than `sight`, as a network is to
/// what shrinking removes.
class PaintFinder final : public Detector {
 public:
  explicit PaintFinder(int sight) : Detector({{"paint"}, {}}), sight_(sight) {}

 protected:
  [[nodiscard]] Detections predict(const Query& query) const override {
    const ImageView& image = query.image;
    std::optional<Box> found;
    for (int y = 0; y < image.size.height && image.size.width <= sight_; ++y) {
      for (ptrdiff_t x = 0; x < image.size.width; ++x) {
        if (image.row(y)[3 * x] == 0) continue;
        const Box pixel = Box{0, 0, 1, 1}.shifted(static_cast<float>(x), static_cast<float>(y));
        found = hull(found.value_or(pixel), pixel);
      }
    }
    return found ? Detections{{*found, 0.9F, 0}} : Detections{};
  }

 private:
  int sight_;
};

Image painted(Size size, const Tile& patch) {
  Image image(size);
  std::fill_n(image.row(0), image.stride() * size.height, 0);
  for (int y = patch.y; y < patch.y + patch.size.height; ++y) {
    std::fill_n(image.row(y) + ptrdiff_t{3} * patch.x, 3 * patch.size.width, 255);
  }
  return image;
}

}  // namespace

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

TEST_CASE("a plume comes out as one exact box wherever seams cut it") {
  Random random(3);
  const Size size{400, 300};
  for (int round = 0; round < 40; ++round) {
    const Size side{1 + random.below(300), 1 + random.below(250)};
    const Tile patch{random.below(size.width - side.width), random.below(size.height - side.height),
                     side};
    const PaintFinder finder(round % 2 == 0 ? 128 : 400);
    CHECK(finder.detect(painted(size, patch), {.tile = 128}) ==
          Detections{{patch.bounds(), 0.9F, 0}});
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

TEST_CASE("a detector refuses a wrong call") {
  const PaintFinder finder(1000);
  const Image image = painted({20, 10}, {});
  const Image other = painted({10, 20}, {});
  CHECK_THROWS_AS((void)finder.detect(image, {.threshold = std::nanf("")}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(image, {.reference = other}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(image, {.tile = 5}), UsageError);
  CHECK_THROWS_AS((void)finder.detect({image.view().data, {20, 10}, 59}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(ImageView{}), Error);
}
