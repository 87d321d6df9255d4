#include "firesight/detector.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "base/random.hpp"
#include "firesight/base/error.hpp"
#include "firesight/detect/tiling.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Contains;
using made::StubDetector;

TEST_CASE("a detector's own threshold and threads hold unless the call gives others") {
  const Image image = made::flat({20, 10});
  const StubDetector echo({{"smoke"}, {1}, 0.3F, 4}, [](const StubDetector::Query& query) {
    return Detections{{{}, query.threshold, query.threads}};
  });
  CHECK(echo.detect(image) == Detections{{{}, 0.3F, 4}});
  CHECK(echo.detect(image, {.threshold = 0.F, .threads = 2}) == Detections{{{}, 0, 2}});
  CHECK(echo.class_names() == std::vector<std::string>{"smoke"});
  CHECK(echo.info().threshold == 0.3F);
  CHECK(echo.input_size({20, 10}) == Size{20, 10});
}

TEST_CASE("a plume comes out as one exact box wherever seams cut it") {
  Random random(3);
  const Size size{400, 300};
  for (int round = 0; round < 40; ++round) {
    const Size side{1 + random.below(300), 1 + random.below(250)};
    const Tile patch{random.below(size.width - side.width), random.below(size.height - side.height),
                     side};
    // Every other round it is blind in the whole frame, as a network is to what shrinking removes.
    const StubDetector finder({}, [&](const StubDetector::Query& query) {
      return round % 2 == 0 && query.image.size == size ? Detections{}
                                                        : made::find_paint(query.image);
    });
    CHECK(finder.detect(made::flat(size, made::kBlack, patch.bounds()), {.tile = 128}) ==
          Detections{{patch.bounds(), 0.9F, 0}});
  }
}

TEST_CASE("each tile gets its part of the reference, and progress can stop the search") {
  const Image image = made::flat({200, 100});
  const Box plume{170, 40, 180, 50};
  const Image earlier = made::flat({200, 100}, made::kBlack, plume);
  int searches = 0;
  const StubDetector finder({}, [&](const StubDetector::Query& query) {
    ++searches;
    return made::find_paint(query.reference.value());
  });
  CHECK(finder.detect(image, {.reference = earlier, .tile = 128}) == Detections{{plume, 0.9F, 0}});
  CHECK(std::exchange(searches, 0) == 3);
  const auto stop = [](const Progress& progress) {
    CHECK(progress.total == 3);
    if (progress.done == 1) throw Error("stopped");
  };
  CHECK_THROWS_WITH(
      (void)finder.detect(image, {.reference = earlier, .tile = 128, .progress = stop}), "stopped");
  CHECK(searches == 1);
}

TEST_CASE("a detector refuses a wrong call") {
  const StubDetector finder({}, [](const StubDetector::Query&) { return Detections{}; });
  const Image image = made::flat({20, 10});
  const Image other = made::flat({10, 20});
  CHECK_THROWS_AS((void)finder.detect(image, {.threshold = std::nanf("")}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(image, {.reference = other}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(image, {.tile = 5}), UsageError);
  CHECK_THROWS_AS((void)finder.detect({image.view().data, {20, 10}, 59}), UsageError);
  CHECK_THROWS_AS((void)finder.detect(ImageView{}), Error);
  CHECK_THROWS_WITH_AS(DetectOptions{.threads = -1}.check(), Contains("threads"), UsageError);
  CHECK_THROWS_WITH_AS(DetectOptions{.tile = 127}.check(), Contains("at least 128"), UsageError);
  CHECK_NOTHROW(DetectOptions{.threshold = 1.F, .tile = 128}.check());
}
