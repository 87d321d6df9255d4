// tests/python/test_evaluation.py compares random cases with pycocotools.
#include "firesight/evaluation.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"

using namespace firesight;
using doctest::Approx;
using made::kLabelBox;

namespace {

/// Images 0 to 2 have one box, and 3 to 6 none.
Dataset seven_images() { return made::dataset_of({"0", "1", "2", "3", "4", "5", "6"}, 3); }

}  // namespace

TEST_CASE("COCO's figures are pycocotools', with sizes, a repeat, a crowd and an empty image") {
  Dataset truth = made::dataset_of({"1", "2", "3", "4"});
  truth.class_names = {"smoke", "fire"};
  truth.category_ids = {1, 2};
  truth.images[0].annotations = {{{10, 10, 20, 20}, 0, 400}, {{50, 50, 60, 60}, 1, 3600}};
  truth.images[1].annotations = {{{0, 0, 100, 100}, 0, 10000}, {{120, 120, 40, 40}, 0, 1600}};
  truth.images[2].annotations = {{{0, 0, 150, 150}, 1, 22500, true}, {{160, 160, 30, 30}, 0, 900}};
  const std::vector<Prediction> found{
      {0, 0, {11, 11, 20, 20}, 0.9},   {0, 1, {50, 60, 60, 60}, 0.8},
      {1, 0, {0, 0, 100, 82}, 0.7},    {1, 0, {0, 0, 100, 100}, 0.6},
      {1, 0, {135, 120, 40, 40}, 0.5}, {2, 1, {10, 10, 50, 50}, 0.95},
      {3, 0, {5, 5, 50, 50}, 0.85}};
  // COCOeval.stats for the same boxes, and below with params.iouThrs = [0.5] and [0.33].
  const std::array expected{0.407508251, 0.711221122, 0.211221122, 0.353465347, 0.25, 1.0,
                            0.425,       0.4625,      0.4625,      0.35,        0.25, 1.0};
  const Evaluation coco = evaluate(truth, found);
  for (size_t i = 0; i < expected.size(); ++i)
    CHECK(coco.stats[i] == Approx(expected[i]).epsilon(1e-8));
  CHECK(coco.precision.size() == size_t{10} * kRecallPoints * 2 * kSizeClasses * 3);
  CHECK(coco.average_precision(0.5, 1) == Approx(0.504950495));
  CHECK(coco.average_recall(0.5) == Approx(0.75));
  CHECK(coco.average_precision(kLooseIou) == -1);

  const Evaluation loose = evaluate(truth, found, {.iou_thresholds = {kLooseIou}});
  CHECK(loose.average_precision(kLooseIou) == Approx(0.785478548));
  CHECK(loose.average_recall(kLooseIou) == Approx(0.875));
  CHECK(loose.average_recall(kLooseIou, 2) == Approx(1));
}

TEST_CASE("no predictions score 0, and no true boxes -1") {
  CHECK(evaluate(seven_images(), {}).stats[0] == 0);
  CHECK(evaluate(seven_images(), {}).stats[5] == -1);
  CHECK(evaluate(made::dataset_of({"a"}), {{0, 0, kLabelBox, 1}}).stats[0] == -1);
}

TEST_CASE("the threshold has the best F1 that the false alarm limit allows") {
  const std::vector<Prediction> found{{0, 0, kLabelBox, 0.9}, {3, 0, kLabelBox, 0.7},
                                      {1, 0, kLabelBox, 0.6}, {2, 0, kLabelBox, 0.5},
                                      {4, 0, kLabelBox, 0.3}, {5, 0, kLabelBox, 0.2}};
  const Dataset data = seven_images();
  CHECK(choose_threshold({{&data, found}}, 0.5, 1) == Approx(0.4));
  CHECK(choose_threshold({{&data, found}}, 0.5, 0.25) == Approx(0.4));
  CHECK(choose_threshold({{&data, found}}, 0.5, 0.24) == Approx(0.8));
  // A second set without alarms does not loosen the limit on the first.
  CHECK(choose_threshold({{&data, found}, {&data, {}}}, 0.5, 0.24) == Approx(0.8));
  CHECK(choose_threshold({{&data, {}}}, 0.5, 0) == 0.5F);
  CHECK(choose_threshold({{&data, {{3, 0, kLabelBox, 0.7}}}}, 0.5, 0) > 0.7F);
}

TEST_CASE("predictions that cannot be scored are refused") {
  CHECK_THROWS_AS(evaluate(seven_images(), {{0, 0, kLabelBox, std::nan("")}}), Error);
  CHECK_THROWS_AS(evaluate(seven_images(), {{7, 0, kLabelBox, 1}}), Error);
  CHECK_THROWS_AS(evaluate(seven_images(), {{0, 1, kLabelBox, 1}}), Error);
}
