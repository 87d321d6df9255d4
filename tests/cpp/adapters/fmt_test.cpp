#include "firesight/adapters/fmt.hpp"

#include <doctest/doctest.h>

using namespace firesight;

namespace {

constexpr CocoBox kPrintedBox{10, 10, 20, 20};

/// Two images with a small box of "low" and of "high", and one without.
Dataset printed_truth() {
  Dataset data{{}, {}, {"low", "mid", "high"}, {1, 2, 3}, {}, {{"boxes left out", 4}}};
  data.images = {{0, "a", {}, "", {{kPrintedBox, 0, 400}}},
                 {1, "b", {}, "", {{kPrintedBox, 2, 400}}},
                 {2, "c", {}, "", {}}};
  return data;
}

}  // namespace

TEST_CASE("sizes, boxes and detections print through fmt") {
  const Detection found{{10, 20, 50.5F, 60}, 0.875F, 1};
  CHECK(fmt::format("{:>11}|", Size{640, 480}) == "  640 x 480|");
  CHECK(fmt::format("{}", found.box) == "(10.0, 20.0, 50.5, 60.0)");
  CHECK(fmt::format("{}", Detections{found}) ==
        "[class 1, score 0.875 at (10.0, 20.0, 50.5, 60.0)]");
  CHECK(fmt::format("{}", Detections{}) == "[]");
}

TEST_CASE("an evaluation prints COCO's twelve figures") {
  const Evaluation coco =
      evaluate(printed_truth(), {{0, 0, kPrintedBox, 0.9}}, {.max_detections = {1, 5, 100}});
  CHECK(fmt::format("{}", coco) ==
        "COCO: AP 0.500, AP50 0.500, AP75 0.500, AP_small 0.500, AP_medium -, AP_large -\n"
        "      AR@1 0.500, AR@5 0.500, AR@100 0.500, AR_small 0.500, AR_medium -, AR_large -");
  CHECK(coco_figures(coco)[3].first == "AP_small");
  CHECK(std::isnan(coco_figures(coco)[4].second));
}

TEST_CASE("a report prints its scope, figures, confusion and notes") {
  const Report result =
      report(printed_truth(), {{0, 0, kPrintedBox, 0.9}, {2, 2, kPrintedBox, 0.8}},
             {.threshold = 0.25, .rounds = 0, .confidence = 0.9});
  const std::string text = fmt::format("{}", result);
  CHECK(text.starts_with(
      "2 images with boxes and 1 without, at threshold 0.25. 90% intervals from 0 resamplings of "
      "3 scenes.\n  AP            0.500\n"));
  CHECK(text.find("\n  AP50_large        -\n") != std::string::npos);
  CHECK(
      text.ends_with("AR_large -\n"
                     "    true \\ found             low            high          missed\n"
                     "             low               1               0               0\n"
                     "            high               0               0               1\n"
                     "         nothing               0               1               0\n"
                     "boxes left out: 4"));

  const Estimates difference{{"AP", {0.25, -0.125, 0.5}}};
  CHECK(difference_to_string(difference) == "  AP           +0.250  -0.125 to +0.500");
  CHECK(to_string(result, difference)
            .ends_with("\nSecond model less the first:\n" + difference_to_string(difference) +
                       "\nboxes left out: 4"));
}
