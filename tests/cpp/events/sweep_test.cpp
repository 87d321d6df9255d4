#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/events/replay.hpp"

namespace firesight {
namespace {

/// A frame a minute, with a box of 0.5 from ignition on.
Recording faint_fire() {
  Recording recording{"fire", 0.25F, 1'700'000'000, {}, {"a frame is cut"}};
  for (int i = 0; i < 20; ++i) {
    recording.observations.push_back({1'700'000'000.0 + 60 * i,
                                      {100, 100},
                                      Visibility::kDay,
                                      false,
                                      {{{10, 10, 20, 20}, 0.5F}}});
  }
  return recording;
}

TEST_CASE("replays are at the recording's threshold unless the options have one") {
  const Replay own = replay_all({faint_fire(), faint_fire()});
  CHECK(own.threshold == 0.25F);
  CHECK(own.summary.unconfirmed == 2);
  CHECK(own.minutes_to_alert.value() == own.sequences.at(1).minutes_to_alert.value());
  CHECK(own.sequences[0].errors == faint_fire().errors);
  const Replay strict = replay_all({faint_fire()}, {.threshold = 0.75F});
  CHECK(strict.threshold == 0.75F);
  CHECK_FALSE(strict.minutes_to_alert);
  CHECK_THROWS_AS(replay_all({}), UsageError);
}

TEST_CASE("a sweep goes from 0.1 to 0.9, and loses a box below 0.8 of the threshold") {
  const std::vector<SweepPoint> points = sweep_replays({faint_fire()}, {.threshold = 0.9F});
  REQUIRE(points.size() == 17);
  CHECK(points.front().threshold == default_sweep().front());
  CHECK(points[1].threshold == 0.15);
  CHECK(points.back().threshold == 0.9);
  for (const auto& [threshold, summary] : points)
    CHECK(summary.unconfirmed == (threshold < 0.625 ? 1 : 0));
  CHECK_THROWS_AS(sweep_replays({faint_fire()}, {}, nullptr, {0.05}), UsageError);
}

}  // namespace
}  // namespace firesight
