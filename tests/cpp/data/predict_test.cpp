#include "firesight/data/predict.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/report.hpp"
#include "made_datasets.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;

namespace {

made::StubDetector finds_label_box() {
  return {{{"smoke"}, {1}},
          [](const auto&) { return Detections{{made::kLabelBox.corners(), 0.9F, 0}}; }};
}

Image load_blank(const std::filesystem::path&) { return made::flat({64, 48}); }

}  // namespace

TEST_CASE("scoring a dataset with splits looks at val alone") {
  const Dataset data = made::dataset_with_splits({"train", "test", "val"});
  const std::vector<Prediction> found = predict(finds_label_box(), data, load_blank);
  REQUIRE(found.size() == 1);
  CHECK(found[0].image == 2);
  CHECK(evaluate(data, found).stats[1] == Approx(1));

  const std::vector<Prediction> elsewhere{{0, 0, made::kLabelBox, 0.9},
                                          {1, 0, made::kLabelBox, 0.9}};
  const Report missed = report(data, elsewhere);
  CHECK(missed.coco.stats[1] == 0);
  CHECK(missed.positive_images == 1);
  CHECK(missed.misses.at(0).image == 2);
  CHECK(compare(data, elsewhere, found).at(1).second.value == Approx(1));
  CHECK(choose_threshold({{&data, elsewhere}}, 0.5, 0) == 0.5F);
}

TEST_CASE("a class is matched with the category that has boxes, and a lacking one is named") {
  Dataset data = made::dataset_with_splits({""});
  data.class_names = {"smoke", "Smoke", "fire"};
  data.category_ids = {0, 1, 2};
  data.images[0].annotations = {{made::kLabelBox, 1, 400}};
  const Evaluation alone = evaluate(data, predict(finds_label_box(), data, load_blank));
  CHECK(alone.stats[1] == Approx(1));
  CHECK(alone.notes.empty());

  data.images[0].annotations.push_back({made::kLabelBox, 2, 400});
  const Evaluation both = evaluate(data, predict(finds_label_box(), data, load_blank));
  CHECK(both.stats[1] == Approx(0.5));
  REQUIRE(both.notes.size() == 1);
  CHECK(both.notes.begin()->first.starts_with("boxes of \"fire\""));
}

TEST_CASE("classes are matched by name, or folded into the first") {
  Dataset data = made::dataset_of({"a.jpg"});
  data.class_names = {"fire", "SMOKE"};
  data.category_ids = {1, 2};
  const made::StubDetector two({{"smoke", "cloud"}, {}}, [](const auto& query) {
    return Detections{{{1, 2, 4, 8}, 0.5F, 0}, {{}, query.threshold, 1}};
  });
  const std::vector<Prediction> matched = predict(two, data, load_blank);
  REQUIRE(matched.size() == 1);
  CHECK(matched[0].label == 1);
  CHECK(matched[0].box.corners() == Box{1, 2, 4, 8});
  CHECK(matched[0].score == 0.5);

  const std::vector<Prediction> folded = predict(two, data, load_blank, {}, /*fold=*/true);
  REQUIRE(folded.size() == 2);
  CHECK(folded[0].label == 0);
  CHECK(folded[1].score == kScoringThreshold);
  CHECK(predict(two, made::dataset_of({}), load_blank).empty());
}

TEST_CASE("a scored image gets its camera's earlier frame as its reference") {
  const std::vector sets{made::dataset_of({"1465065600.jpg", "1465066080.jpg"})};
  const EarlierFrames earlier(sets);
  const auto load = [](const std::filesystem::path& path) {
    return made::flat({64, 48}, made::kBlack,
                      path.stem() == "1465065600" ? Box{1, 2, 3, 4} : Box{});
  };
  const made::StubDetector finder({{"smoke"}, {1}}, [](const auto& query) {
    return query.reference ? made::find_paint(*query.reference) : Detections{};
  });
  const std::vector<Prediction> found =
      predict(finder, sets[0], load, {}, /*fold=*/false, &earlier);
  REQUIRE(found.size() == 1);
  CHECK(found[0].image == 1);
  CHECK(found[0].box.corners() == Box{1, 2, 3, 4});
}

TEST_CASE("a picture of another size than its labels is an error") {
  Dataset data = made::dataset_of({"a.jpg"});
  CHECK(load_labelled_image(data, data.images[0], load_blank).size() == Size{64, 48});
  data.images[0].size = {48, 64};
  CHECK_THROWS_WITH_AS(load_labelled_image(data, data.images[0], load_blank),
                       Contains("a.jpg: upright, it is 64 x 48"), Error);
  CHECK_THROWS_AS(predict(finds_label_box(), data, load_blank), Error);
}
