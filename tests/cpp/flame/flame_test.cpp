#include <doctest/doctest.h>

#include <cmath>

#include "firesight/firesight.hpp"

using namespace firesight;

TEST_CASE("two points give the ball between them") {
  const std::vector samples{0.0, 1.0};
  const Svdd svdd = Svdd::fit({samples.data(), 2, 1}, {.nu = 0.5, .gamma = 1});
  const double k = std::exp(-1);
  CHECK(svdd.alpha()[0] == doctest::Approx(0.5));
  CHECK(svdd.threshold() == doctest::Approx((1 + k) / 2));
  CHECK(svdd.radius() == doctest::Approx(std::sqrt((1 - k) / 2)));
  const std::vector middle{0.5};
  CHECK(svdd.decision({middle.data(), 1, 1})[0] == doctest::Approx((1 + k) / 2 - std::exp(-0.25)));
}

TEST_CASE("from two rectangles to a flame's box") {
  Image frame({64, 48});
  for (int y = 0; y < 48; ++y) {
    for (int i = 0; i < 3 * 64; ++i) {
      const bool lit = y >= 10 && y < 30 && i >= 3 * 20 && i < 3 * 50;
      frame.row(y)[i] = lit ? 250 - 100 * (i % 3) : 30;
    }
  }
  Scribbles marks(frame);
  marks.add_box({22, 12, 25, 15}, /*flame=*/true);
  marks.add_box({0, 0, 5, 5}, /*flame=*/false);
  const Mask mask = marks.label();
  CHECK(mask.area() == 600);
  const Detections found = FlameDetector::fit(frame, mask)->detect(frame);
  REQUIRE(found.size() == 1);
  CHECK(iou(found[0].box, Box{20, 10, 50, 30}) > 0.9);
}
