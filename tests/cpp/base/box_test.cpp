#include "firesight/base/box.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"

using namespace firesight;

TEST_CASE("the IoU of boxes that overlap, lie apart or are empty") {
  CHECK(iou({0, 0, 10, 10}, {5, 0, 15, 10}) == doctest::Approx(1.0 / 3));
  CHECK(iou({0, 0, 10, 10}, {20, 20, 30, 30}) == 0);
  CHECK(iou({5, 5, 5, 5}, {5, 5, 5, 5}) == 0);
}

TEST_CASE("nms keeps the best of a class, and leaves other classes alone") {
  const Detection weak{{0, 0, 10, 10}, 0.5F, 0};
  const Detection strong{{1, 0, 11, 10}, 0.9F, 0};
  const Detection other{{0, 0, 10, 10}, 0.6F, 1};
  CHECK(nms({weak, strong, other}, 0.5F) == Detections{strong, other});
  CHECK(nms({weak, strong, other}, 0.5F, 1) == Detections{strong});
  CHECK(nms({}, 0.5F).empty());
}

TEST_CASE("after nms a box is there exactly when no better survivor covers it") {
  Random random(1);
  const auto draw = [&](double high) { return static_cast<float>(random.uniform(0, high)); };
  Detections all;
  for (int i = 0; i < 300; ++i) {
    all.push_back({Box{0, 0, 5 + draw(40), 5 + draw(40)}.shifted(draw(99), draw(99)), draw(1), 0});
  }
  const Detections kept = nms(all, 0.3F, 1000);
  for (const Detection& box : all) {
    const bool covered = std::ranges::any_of(kept, [&](const Detection& survivor) {
      return survivor.score > box.score && iou(survivor.box, box.box) > 0.3F;
    });
    CHECK(std::ranges::count(kept, box) == (covered ? 0 : 1));
  }
}

TEST_CASE("a box is measured, moved, scaled, cut and joined") {
  const Box box{1, 2, 5, 8};
  CHECK(box.width() == 4);
  CHECK(box.height() == 6);
  CHECK(box.area() == 24);
  CHECK(box.shifted(1, -2) == Box{2, 0, 6, 6});
  CHECK(box.scaled(2, 0.5F) == Box{2, 1, 10, 4});
  CHECK(intersection(box, {3, 0, 9, 4}) == Box{3, 2, 5, 4});
  CHECK(intersection(box, {20, 20, 30, 30}).area() == 0);
  CHECK(hull(box, {3, 0, 9, 4}) == Box{1, 0, 9, 8});
}

TEST_CASE("boxes of equal score keep their order") {
  Detections boxes;
  for (int i = 0; i < 40; ++i) boxes.push_back({{}, i % 2 == 0 ? 0.2F : 0.7F, i});
  sort_by_score(boxes);
  for (int i = 0; i < 40; ++i) CHECK(boxes[i].label == (i < 20 ? 2 * i + 1 : 2 * (i - 20)));
}

TEST_CASE("nms across classes leaves one box a plume, and has no limit") {
  const Detection thin{{0, 0, 10, 10}, 0.6F, 1};
  const Detection dense{{0, 0, 10, 5}, 0.9F, 0};
  CHECK(nms_across_classes({thin, dense}, 0.49F) == Detections{dense});
  CHECK(nms_across_classes({thin, dense}, 0.5F) == Detections{dense, thin});
  CHECK(nms_across_classes(Detections(kMaxBoxes + 1), 0.5F).size() == kMaxBoxes + 1);
  CHECK(nms_across_classes({}, 0.5F).empty());
}
