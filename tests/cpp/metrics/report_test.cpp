#include "firesight/report.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"

using namespace firesight;
using doctest::Approx;
using made::kLabelBox;

namespace {

Estimate figure(const std::vector<std::pair<std::string, Estimate>>& metrics, const char* name) {
  return std::map<std::string, Estimate>(metrics.begin(), metrics.end()).at(name);
}

}  // namespace

TEST_CASE("a report's figures, sweep and mistakes are those counted by hand") {
  // Four images with a box, and two without. By score: hit, false alarm, hit, and a faint hit.
  const Dataset truth = made::dataset_of({"0", "1", "2", "3", "4", "5"}, 4);
  const Report result = report(truth,
                               {{0, 0, kLabelBox, 0.9},
                                {4, 0, kLabelBox, 0.8},
                                {1, 0, kLabelBox, 0.7},
                                {2, 0, kLabelBox, 0.3}},
                               {.rounds = 0});
  CHECK(result.positive_images == 4);
  CHECK(result.negative_images == 2);
  CHECK(result.scenes == 6);
  // The precision is 1 at 26 of the 101 recall points, and 3/4 at the next 50.
  for (const char* name : {"AP", "AP50", "AP33", "AP50_small"})
    CHECK(figure(result.metrics, name).value == Approx((26 + 50 * 0.75) / 101));
  CHECK(figure(result.metrics, "AR50").value == 0.75);
  CHECK(figure(result.metrics, "FA").value == 0.5);
  CHECK(figure(result.metrics, "FPR").value == 0.5);
  CHECK(figure(result.metrics, "F1").value == Approx(4.0 / 7));
  CHECK(figure(result.metrics, "F1_paper").value == 0.5);
  CHECK(std::isnan(figure(result.metrics, "AP50_large").value));
  CHECK(std::isnan(figure(result.metrics, "AP").low));

  REQUIRE(result.sweep.size() == 99);
  CHECK(result.sweep[19].threshold == 0.2);
  CHECK(result.sweep[19].recall == 0.75);
  CHECK(result.sweep[49].precision == Approx(2.0 / 3));
  CHECK(result.sweep[84].false_positive_rate == 0);
  CHECK(result.confusion == std::vector<std::vector<int64_t>>{{2, 2}, {1, 0}});
  CHECK(result.false_alarms.at(0).image == 4);
  REQUIRE(result.misses.size() == 2);
  CHECK(result.misses[0].image == 3);
  CHECK(result.misses[1].score == 0.3);
}

TEST_CASE("the confusion pairs boxes whatever their classes") {
  Dataset truth = made::dataset_of({"0", "1", "2"}, 2);
  truth.class_names = {"low", "high"};
  truth.category_ids = {1, 2};
  CHECK(report(truth, {{0, 1, kLabelBox, 0.9}, {2, 1, kLabelBox, 0.9}}, {.rounds = 0}).confusion ==
        std::vector<std::vector<int64_t>>{{0, 1, 1}, {0, 0, 0}, {0, 1, 0}});
}

TEST_CASE("an interval comes from whole scenes") {
  // Every frame of one video is found, and none of the other.
  const Dataset truth = made::dataset_of({"a_FR-1", "a_FR-2", "a_FR-3", "b_FR-1"}, 4);
  const Report result =
      report(truth, {{0, 0, kLabelBox, 0.9}, {1, 0, kLabelBox, 0.9}, {2, 0, kLabelBox, 0.9}});
  const Estimate accuracy = figure(result.metrics, "FA");
  CHECK(result.scenes == 2);
  CHECK(std::array{accuracy.low, accuracy.value, accuracy.high} == std::array{0.0, 0.75, 1.0});
  CHECK(std::isnan(figure(result.metrics, "FPR").value));
  CHECK_THROWS_AS(report(truth, {}, {.threshold = 2}), UsageError);
}

TEST_CASE("a comparison scores both models on the same resamplings, each at its threshold") {
  const Dataset truth = made::dataset_of({"0", "1", "2", "3"}, 4);
  const std::vector<Prediction> found{{0, 0, kLabelBox, 0.9}, {1, 0, kLabelBox, 0.4}};
  const Estimate same = figure(compare(truth, found, found), "AP50");
  CHECK(std::array{same.low, same.value, same.high} == std::array{0.0, 0.0, 0.0});
  CHECK(figure(compare(truth, found, found, {}, 0.3), "FA").value == 0.25);
  CHECK(figure(compare(truth, found, {}), "AP50").value == Approx(-51.0 / 101));
  CHECK_THROWS_AS(compare(truth, found, found, {}, 1.5), UsageError);
}
