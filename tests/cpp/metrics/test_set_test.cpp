#include "firesight/metrics/test_set.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/base/file.hpp"
#include "scratch.hpp"

namespace firesight {
namespace {

/// Two frames of one camera. The later has a box of the second class, and is in "val".
Dataset two_densities() {
  Dataset data{{}, "frames", {"low", "high"}, {1, 2}, {}};
  data.images.push_back({1, "ridge_1700000000.jpg", {64, 64}, "", {}, "train"});
  data.images.push_back(
      {2, "ridge_1700000480.jpg", {64, 64}, "", {{{8, 8, 16, 16}, 1, 256}}, "val"});
  return data;
}

Image blank_frame(const std::filesystem::path& /*unused*/) { return Image({64, 64}); }

/// Calls that box "low" in every picture, with 0.4, or with 0.8 if it has a reference.
struct AlwaysLow : Detector {
  AlwaysLow()
      : Detector({.class_names = {"low"},
                  .category_ids = {1},
                  .threshold = 0.3F,
                  .takes_reference = true}) {}
  [[nodiscard]] Detections predict(const Query& query) const override {
    return {{{8, 8, 24, 24}, query.reference ? 0.8F : 0.4F}};
  }
};

double figure_of(const Report& scores, const std::string& name) {
  return std::ranges::find(scores.metrics, name, &std::pair<std::string, Estimate>::first)
      ->second.value;
}

TEST_CASE("a test set is the scored split, and only sc and sce forgive the wrong density") {
  const AlwaysLow detector;
  const TestSet densities(two_densities(), {.configuration = "dda"});
  CHECK(densities.data().num_images() == 1);
  CHECK(figure_of(densities.report(detector, blank_frame), "AP50") == 0);
  const TestSet smoke(two_densities(), {.configuration = "sc"});
  CHECK(smoke.data().class_names == std::vector<std::string>{"smoke"});
  CHECK(figure_of(smoke.report(detector, blank_frame), "AP50") == doctest::Approx(1));
  CHECK_THROWS_AS(TestSet(two_densities(), {.configuration = "x"}), UsageError);

  const std::string stored = R"([{"image_id":2,"category_id":2,"bbox":[8,8,16,16],"score":1}])";
  CHECK(densities.parse_predictions(stored).at(0).label == 1);
  const Scratch scratch;
  write_file(scratch.path / "results.json", stored);
  CHECK(smoke.load_predictions(scratch.path / "results.json").at(0).label == 0);
}

TEST_CASE("a test set's negatives count at the detector's threshold, and need a detector") {
  const TestSet set(two_densities(), {.negatives = two_densities().subset("train")});
  CHECK(figure_of(set.report(AlwaysLow(), blank_frame), "FPR") == 1);
  CHECK_THROWS_AS(static_cast<void>(set.parse_predictions("[]")), UsageError);
}

TEST_CASE("a test set gives earlier frames only when asked to") {
  const auto score = [](const TestSetOptions& options) {
    return TestSet(two_densities(), options).predict(AlwaysLow(), blank_frame).at(0).score;
  };
  CHECK(score({}) == doctest::Approx(0.4));
  CHECK(score({.earlier = std::vector{two_densities()}}) == doctest::Approx(0.8));
}

}  // namespace
}  // namespace firesight
