#include "firesight/nn/device.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_frames.hpp"
#include "nn/tiny.hpp"

using namespace firesight;

TEST_CASE("the CPU is always there, and takes no slower way") {
  CHECK(resolve_device("cpu").device == "cpu");
  CHECK(resolve_device("cpu").fallbacks.empty());
  CHECK_THROWS_AS(resolve_device("cuda:99"), UsageError);
  CHECK_THROWS_AS(resolve_device("abacus"), UsageError);
  CHECK(fallbacks(*load_detector(tiny::model("light"), {.device = "cpu"})).empty());
  CHECK(fallbacks(made::RedSquares()).empty());
}
