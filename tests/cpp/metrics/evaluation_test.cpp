// tests/python/test_evaluation.py holds the comparison with pycocotools.
#include "firesight/evaluation.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"

using namespace firesight;
using doctest::Approx;

namespace {

constexpr CocoBox kBox{10, 10, 20, 20};

/// Images 0 to 2 have one box, and 3 to 6 none.
Dataset seven_images() {
  Dataset data{{}, {}, {"smoke"}, {1}, {}};
  for (int64_t id = 0; id < 7; ++id) {
    data.images.push_back({id, std::to_string(id), {}, id < 3 ? "fire" : "", {}});
    if (id < 3) data.images.back().annotations.push_back({kBox, 0, 400, false});
  }
  return data;
}

}  // namespace

TEST_CASE("the threshold has the best F1 that the false alarm limit allows") {
  const std::vector<Prediction> found{{0, 0, kBox, 0.9}, {3, 0, kBox, 0.7}, {1, 0, kBox, 0.6},
                                      {2, 0, kBox, 0.5}, {4, 0, kBox, 0.3}, {5, 0, kBox, 0.2}};
  const Dataset data = seven_images();
  CHECK(choose_threshold({{&data, found}}, 0.5, 1) == Approx(0.4));
  CHECK(choose_threshold({{&data, found}}, 0.5, 0.25) == Approx(0.4));
  CHECK(choose_threshold({{&data, found}}, 0.5, 0.24) == Approx(0.8));
  // A second set without alarms does not loosen the limit on the first.
  CHECK(choose_threshold({{&data, found}, {&data, {}}}, 0.5, 0.24) == Approx(0.8));
  CHECK(choose_threshold({{&data, {}}}, 0.5, 0) == 0.5F);
  CHECK(choose_threshold({{&data, {{3, 0, kBox, 0.7}}}}, 0.5, 0) > 0.7F);
}

TEST_CASE("predictions that cannot be scored are refused") {
  CHECK_THROWS_AS(evaluate(seven_images(), {{0, 0, kBox, std::nan("")}}), Error);
  CHECK_THROWS_AS(evaluate(seven_images(), {{7, 0, kBox, 1}}), Error);
  CHECK_THROWS_AS(evaluate(seven_images(), {{0, 1, kBox, 1}}), Error);
}

TEST_CASE("holding out keeps scenes whole and loses no image") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const auto [kept, held_out] = hold_out(seven_images(), 0.3, seed);
    CHECK(kept.num_images() + held_out.num_images() == 7);
    CHECK(held_out.num_images() >= 3);
    CHECK(kept.num_boxes() % 3 == 0);
  }
}
