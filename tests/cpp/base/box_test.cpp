#include "firesight/base/box.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"

using namespace firesight;

TEST_CASE("iou") {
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
