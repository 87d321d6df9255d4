#include "firesight/flame.hpp"

#include <doctest/doctest.h>

#include "firesight/annotation.hpp"
#include "firesight/base/error.hpp"
#include "made_images.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("a model of flame pixels alone finds their colour, and scores regions by area") {
  const auto detector = FlameDetector::fit(Points<uint8_t>{made::kFlameColour.data(), 1, 3});
  Image frame = made::flat({64, 48}, made::kSoot, {2, 2, 10, 8}, made::kFlameColour);
  made::fill_box(frame, {40, 40, 42, 42}, made::kFlameColour);
  const Detection large{{2, 2, 10, 8}, 48.F / (48 + 16)};
  const Detection small{{40, 40, 42, 42}, 4.F / (4 + 16)};
  CHECK(detector->find(frame).mask.area() == 52);
  CHECK(detector->find(frame).regions == Detections{large});
  CHECK(detector->find(frame, 0.1F).regions == Detections{large, small});
  CHECK(detector->detect(frame, {.threshold = 0.1F}) == Detections{large, small});
  CHECK(detector->mask(frame, Channels::kBgr).area() == 0);
  CHECK(detector->table().mask(frame).area() == 52);
  CHECK(detector->colours().gamma() == 20);
  CHECK_FALSE(detector->has_context());
  CHECK_THROWS_AS((void)detector->find(frame, 1.5F), UsageError);

  const FlameDetector keener(detector->colours(), nullptr, /*min_area=*/4, /*threads=*/1);
  CHECK(keener.detect(frame).at(1).score == 0.5F);
}

TEST_CASE("from two rectangles to a flame's box") {
  const Image frame = made::flat({64, 48}, made::kSoot, {20, 10, 50, 30}, made::kFlameColour);
  Scribbles marks(frame);
  marks.add_box({22, 12, 25, 15}, /*flame=*/true);
  marks.add_box({0, 0, 5, 5}, /*flame=*/false);
  const Mask mask = marks.label();
  CHECK(mask.area() == 600);
  const Detections found = FlameDetector::fit(frame, mask)->detect(frame);
  REQUIRE(found.size() == 1);
  CHECK(iou(found[0].box, Box{20, 10, 50, 30}) > 0.9);
}

TEST_CASE("a saved flame model gives the same mask, and no other file passes for one") {
  const Scratch folder;
  const Box flame{20, 10, 50, 30};
  const Image frame = made::flat({64, 48}, made::kSoot, flame, made::kFlameColour);
  const auto detector =
      FlameDetector::fit(frame, made::box_mask({64, 48}, flame), {.min_area = 99});
  detector->save(folder.path / "flame");
  for (const auto& back : {FlameDetector::load(folder.path / "flame"),
                           FlameDetector::from_file(detector->to_file())}) {
    CHECK(back->has_context());
    CHECK(iou(back->mask(frame), detector->mask(frame)) == 1);
    CHECK(back->detect(frame) == detector->detect(frame));
  }
  TensorFile{}.write(folder.path / "other");
  CHECK(FlameDetector::is_stored_at(folder.path / "flame"));
  for (const char* name : {"other", "missing", "."})
    CHECK_FALSE(FlameDetector::is_stored_at(folder.path / name));
  CHECK_THROWS_WITH_AS(FlameDetector::load(folder.path / "other"), Contains("other: "), Error);
}

TEST_CASE("a flame model needs flame pixels of three values, and a mask of its frame's size") {
  const Image frame = made::flat({4, 4});
  CHECK_THROWS_WITH_AS(FlameDetector::fit(frame, made::box_mask({4, 4}, {})),
                       Contains("no flame pixels"), UsageError);
  CHECK_THROWS_AS(FlameDetector::fit(frame, made::box_mask({2, 8}, {0, 0, 1, 1})), UsageError);
  CHECK_THROWS_AS(FlameDetector::fit(Points<uint8_t>{frame.view().data, 2, 4}), UsageError);
}
