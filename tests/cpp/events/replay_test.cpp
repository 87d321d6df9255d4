#include "firesight/events/replay.hpp"

#include <doctest/doctest.h>

#include "scratch.hpp"

using namespace firesight;

namespace {

constexpr double kStart = 1'700'000'000;

/// A frame every `step` seconds, with a sure box in those from `first` to `last`.
Recording film(double step, int frames, int first, int last) {
  Recording recording{"fire", 0.5F, {}, {}};
  for (int i = 0; i < frames; ++i) {
    Observation& each = recording.observations.emplace_back(
        Observation{kStart + step * i, {100, 100}, Visibility::kDay, false, {}});
    if (i >= first && i <= last) each.detections.push_back({{10, 10, 20, 20}, 0.9F});
  }
  return recording;
}

}  // namespace

TEST_CASE("the hours of a slow camera count, as its alerts do, but not its breaks") {
  Recording slow = film(900, 97, 10, 11);
  const ReplaySummary day = summarise_replays({replay(slow)});
  CHECK(day.quiet_days == doctest::Approx(1));
  CHECK(day.false_per_day == doctest::Approx(1));
  CHECK(day.alarm_share == doctest::Approx(3.0 / 96));
  slow.observations.back().time += 86400;
  CHECK(summarise_replays({replay(slow)}).quiet_days == doctest::Approx(1));
}

TEST_CASE("an endless event is one alert, and nearly all the time in alarm") {
  const ReplaySummary summary = summarise_replays({replay(film(60, 101, 0, 100))});
  CHECK(summary.false_alerts == 1);
  CHECK(summary.alarm_share == doctest::Approx(0.99));
}

TEST_CASE("without boxes an alert is unconfirmed, and none if it rests on older frames") {
  Recording recording = film(60, 20, 10, 19);
  recording.ignition = kStart + 600;
  const ReplayedFire fire = replay(recording);
  CHECK(fire.minutes_to_alert == 1);
  CHECK(!fire.confirmed);
  const ReplaySummary summary = summarise_replays({fire});
  CHECK(summary.found == 0);
  CHECK(summary.unconfirmed == 1);
  recording.ignition = kStart + 660;
  CHECK(!replay(recording).minutes_to_alert);
}

TEST_CASE("a saved recording keeps its views") {
  const Scratch scratch;
  Recording patrol = film(30, 12, 0, 11);
  for (int i = 0; i < 12; ++i) {
    patrol.observations[i].view = i % 2;
    patrol.observations[i].moved = i > 0;
  }
  save_recordings(scratch.path / "saved.json", {patrol});
  CHECK(replay(load_recordings(scratch.path / "saved.json").at(0)).false_alerts == 2);
}
