#include "firesight/flame_evaluation.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Contains;

namespace {

struct LitAndLabelled {
  Box lit, labelled;
};

/// Gives a frame of 40 x 40 pixels for each, and then nothing.
std::function<std::optional<MaskedFrame>()> masked_frames(std::vector<LitAndLabelled> boxes) {
  return [boxes = std::move(boxes), next = size_t{0}]() mutable -> std::optional<MaskedFrame> {
    if (next == boxes.size()) return {};
    const auto [lit, labelled] = boxes[next++];
    return MaskedFrame{made::flat({40, 40}, made::kSoot, lit, made::kFlameColour),
                       made::box_mask({40, 40}, labelled)};
  };
}

}  // namespace

TEST_CASE("the YCbCr rule takes what is brighter and redder than its frame") {
  // In BT.601 the flame is (161, 76, 179), and the pale pixel's Cr - Cb is only 10.
  Image frame = made::flat({8, 1}, made::kSoot, {0, 0, 1, 1}, made::kFlameColour);
  made::fill_box(frame, {1, 0, 2, 1}, {250, 240, 230});
  CHECK(made::rows_of(ycbcr_rule(frame)) == made::MaskRows{"#......."});
  CHECK(ycbcr_rule(made::flat({8, 1}, made::kWhite, {0, 0, 1, 1}, made::kFlameColour)).area() == 0);
  CHECK_THROWS_AS(ycbcr_rule({}), Error);
}

TEST_CASE("flame methods are fitted on the first frame and scored on the rest") {
  const Box lit{0, 0, 20, 10};
  // The second frame's truth lies half beside the flame colour. The third has no flame.
  const FlameReport result =
      evaluate_flame(masked_frames({{lit, lit}, {lit, lit.shifted(10, 0)}, {{}, {}}}));
  std::vector<std::string> names;
  for (const FlameMethodReport& method : result.methods) {
    names.push_back(method.name);
    if (method.name == "firesight") continue;  // context may move an edge
    CAPTURE(method.name);
    const FlameScore& half = method.frames.at(0);
    CHECK(half.tp_rate == 0.5);
    CHECK(half.fp_rate == 100.0 / 1400);
    CHECK(half.iou == 1.0 / 3);
    CHECK(half.area == 200.0 / 1600);
    CHECK(std::isnan(method.frames.at(1).tp_rate));
    CHECK(method.mean.iou == 1.0 / 3);
  }
  CHECK(names == std::vector<std::string>{"firesight", "table", "one-class", "two-class SVM",
                                          "YCbCr rule", "k-medoids"});
  CHECK(std::abs(result.methods[0].mean.iou - 1.0 / 3) < 0.05);
  CHECK(result.methods[1].mean.fp_rate == 50.0 / 1400);
  CHECK(result.true_area == std::vector{0.125, 0.0});

  CHECK_THROWS_WITH_AS(evaluate_flame(masked_frames({})), Contains("a frame to fit on"), Error);
  CHECK_THROWS_WITH_AS(evaluate_flame(masked_frames({{{}, {}}, {lit, lit}})),
                       Contains("both flame and background"), Error);
}
