#include "firesight/detection_times.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;

TEST_CASE("a missed fire counts against the shares, and in the mean only when it is charged") {
  const std::vector<FireTime> fires{
      {"a", 8, 1}, {"b", 1, 0}, {"c", {}, 2}, {"d", 3, 0}, {"e", 4, 0}};
  const TimeSummary summary = summarise_times(fires);
  CHECK(summary.fires == 5);
  CHECK(summary.found == 4);
  CHECK(summary.mean == 4);
  CHECK(summary.median == 3.5);
  CHECK(summary.deviation == Approx(std::sqrt((16 + 9 + 1 + 0) / 3.0)));
  CHECK(summary.within_3 == 0.4);
  CHECK(summary.within_5 == 0.6);
  CHECK(summary.cdf ==
        std::vector<std::pair<double, double>>{{1, 0.2}, {3, 0.4}, {4, 0.6}, {8, 0.8}});
  CHECK(summary.false_alarms == 3);
  const TimeSummary charged = summarise_times(fires, 34);
  CHECK(charged.mean == 10);
  CHECK(charged.median == 4);
  // A quarter of the resamplings of two fires draw the first twice, and a quarter the second.
  CHECK(summarise_times({{"a", 2}, {"b", 6}}).mean_interval == std::pair{2.0, 6.0});
}

TEST_CASE("what cannot be known of detection times is NaN or unset") {
  const TimeSummary missed = summarise_times({{"a", {}}});
  CHECK(std::isnan(missed.mean));
  CHECK(std::isnan(missed.median));
  CHECK(missed.within_5 == 0);
  CHECK_FALSE(missed.false_alarms);
  CHECK_THROWS_AS(summarise_times({}), UsageError);
  CHECK_THROWS_AS(summarise_times({{"a", -1}}), UsageError);
}

TEST_CASE("a table of times has misses, blanks and a row that sums up") {
  const Scratch folder;
  const auto path = made::put_file(
      folder.path / "times.csv",
      "video,ours,ours_false_alarms,bad\nridge,2.5,1,-1\nlake,ND,0,\nhill,,,\nAverage,2.5,,\n");
  const std::vector<FireTime> fires = load_times(path, "ours");
  REQUIRE(fires.size() == 2);
  CHECK(fires[0].name == "ridge");
  CHECK(fires[0].minutes == 2.5);
  CHECK(fires[0].false_alarms == 1);
  CHECK_FALSE(fires[1].minutes);
  CHECK_THROWS_WITH_AS(load_times(path, "theirs"), Contains("\"theirs\""), Error);
  CHECK_THROWS_WITH_AS(load_times(path, "bad"), Contains("cannot be -1"), Error);
}

TEST_CASE("a fire's folder holds one fire") {
  const auto frames = [](const made::Strings& names) {
    const Scratch folder;
    for (const std::string& name : names) made::put_file(folder.path / name);
    return fire_frames(folder.path).size();
  };
  const std::string first = "1465065600_+00000.jpg";
  CHECK(frames({first, "1465065540_-00060.jpg", "@eaDir/small.jpg", "timelapse.mp4"}) == 2);
  for (const char* other : {"b/1465065660_+00060.jpg", "east_1465065660_+00060.jpg",
                            "1465165660_+00060.jpg", "1465065900_+00000.jpg"})
    CHECK_THROWS_WITH(frames({first, other}), Contains("several sequences"));
  CHECK_THROWS_WITH(frames({first, "IMG_0042.jpg"}), Contains("IMG_0042.jpg: its name must"));
  CHECK_THROWS_WITH(frames({"1465065540_-00060.jpg"}), Contains("no frame from ignition on"));
}
