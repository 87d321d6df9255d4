#include "firesight/scene/probe.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "firesight/base/error.hpp"

namespace firesight::scene {

TEST_CASE("zero-shot takes the text at the least angle, whatever its length") {
  CHECK(class_prompt("3.Forest") == "A photo of a Forest");
  const std::vector<float> texts{100, 0, 0, 1}, images{2, 1, 5, 0, 1, 2, 0, 3};
  const std::vector labels{0, 0, 0, 1};
  const Classification found = zero_shot({images.data(), 4, 2}, {texts.data(), 2, 2}, labels);
  CHECK(found.predictions == std::vector{0, 0, 1, 1});
  CHECK(found.accuracy == 0.75);
  CHECK(found.classes.at(0).recall == doctest::Approx(2.0 / 3));
  CHECK(found.classes.at(1).precision == 0.5);
  CHECK(found.macro.f1 == doctest::Approx((0.8 + 2.0 / 3) / 2));
  CHECK_THROWS_AS(zero_shot({images.data(), 4, 2}, {texts.data(), 1, 4}, labels), UsageError);
}

TEST_CASE("the probe trains on nested shares of each class, and leaves out a small one") {
  std::vector<float> images;
  std::vector<int> labels;
  for (int i = 0; i < 49; ++i) {
    labels.push_back(i / 20);
    for (int axis = 0; axis < 3; ++axis)
      images.push_back(axis == i / 20 ? 10.F : static_cast<float>((i + axis) % 3));
  }
  const std::vector steps =
      linear_probe({images.data(), 49, 3}, labels, {.fractions = {0.1, 0.5}, .seeds = 2});
  REQUIRE(steps.size() == 2);
  CHECK(steps[0].train_images == 10);
  CHECK(steps[1].train_images == 20);
  CHECK(steps[0].mean.accuracy == 1);
  CHECK(steps[0].deviation.accuracy == 0);
  const auto &few = steps[0].draws.at(0).predictions, &many = steps[1].draws.at(0).predictions;
  CHECK(std::ranges::count(few, -1) == 10 + 9);
  CHECK(std::ranges::equal(few, many, [](int a, int b) { return a == b || b == -1; }));
  CHECK(few != steps[0].draws.at(1).predictions);

  CHECK_NOTHROW(ProbeOptions{}.check());
  CHECK_THROWS_WITH_AS(ProbeOptions{.seeds = 0}.check(), doctest::Contains("seeds"), UsageError);
}

}  // namespace firesight::scene
