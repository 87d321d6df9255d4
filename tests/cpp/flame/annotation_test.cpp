#include "firesight/annotation.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("marks take the pixels whose centres they cover, and a later one covers an earlier") {
  const Image frame = made::flat({7, 4});
  Scribbles marks(frame);
  marks.add_box({-3, 0.4F, 1.6F, 1.6F}, /*flame=*/true);
  marks.add_stroke({{4.5F, 0.5F}, {4.5F, 2.5F}, {6.5F, 2.5F}}, /*flame=*/true, 0.75F);
  marks.add_box({1, 1, 5, 2}, /*flame=*/false);
  marks.add_stroke({}, /*flame=*/true);
  CHECK(made::rows_of(marks.flame()) == made::MaskRows{"##..#..", "#......", "....###", "......."});
  CHECK_THROWS_WITH_AS(marks.add_box({7, 0, 9, 2}, true), Contains("covers no pixel"), UsageError);
  CHECK_THROWS_AS(marks.add_stroke({{1, 1}}, true, 0), UsageError);
}

TEST_CASE("green strokes are flame and blue ones background, and the rest goes by colour") {
  const Image frame = made::flat({6, 1}, made::kSoot, {0, 0, 3, 1}, made::kFlameColour);
  Image drawn(frame.view());
  made::fill_box(drawn, {0, 0, 1, 1}, {0, 255, 0});
  Scribbles marks(frame);
  CHECK_THROWS_WITH_AS((void)marks.label(), Contains("no flame is marked"), UsageError);
  marks.add_picture(drawn);
  CHECK_THROWS_WITH_AS((void)marks.label(), Contains("no background is marked"), UsageError);
  made::fill_box(drawn, {5, 0, 6, 1}, {0, 0, 255});
  marks.add_picture(drawn);
  CHECK(made::rows_of(marks.label()) == made::MaskRows{"###..."});
  marks.add_box({2, 0, 3, 1}, /*flame=*/false);
  CHECK(made::rows_of(marks.label()) == made::MaskRows{"##...."});
  CHECK_THROWS_AS(marks.add_picture(made::flat({1, 6})), UsageError);
}
