#include "firesight/events/replay.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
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

TEST_CASE("with boxes an alert counts only on the plume") {
  Recording recording = film(60, 20, 10, 19);
  recording.ignition = kStart + 600;
  Dataset plumes = made::dataset_of({"fire_1700000660_+00060.jpg"}, 1);
  plumes.images[0].size = {200, 100};
  const ReplayedFire found = replay(recording, {}, &plumes);
  CHECK(found.confirmed);
  CHECK(found.minutes_to_alert == 1);
  CHECK(found.quiet_seconds == 600);
  plumes.images[0].annotations[0].box.x = 0;
  const ReplayedFire missed = replay(recording, {}, &plumes);
  CHECK_FALSE(missed.minutes_to_alert);
  CHECK(missed.other_alerts == 1);
  CHECK_THROWS_AS(replay(recording, {.threshold = 0.05F}), UsageError);
}

TEST_CASE("a summary of replays bounds the false alert rate as Poisson does") {
  const ReplaySummary summary = summarise_replays(
      {{"a", true, 2, true, 3, 0, 86400}, {"b", true, 5, true, 0, 0, 86400}, {"c", true, 60}});
  CHECK(summary.fires == 3);
  CHECK(summary.found == 2);
  CHECK(summary.median_minutes == 3.5);
  CHECK(summary.false_per_day == 1.5);
  // SciPy's chi2.ppf(0.95, 2 * (3 + 1)) / 2, over two days.
  CHECK(summary.false_per_day_at_most == doctest::Approx(7.753656528 / 2));
  CHECK(std::isnan(summarise_replays({}).false_per_day));
  CHECK(std::isnan(summarise_replays({}).median_minutes));
}

TEST_CASE("a saved recording keeps its boxes and errors, and another file is named") {
  const Scratch scratch;
  Recording recording = film(60, 2, 1, 1);
  recording.ignition = kStart;
  recording.errors = {"c.jpg: cut short"};
  recording.observations[1].visibility = Visibility::kNight;
  save_recordings(scratch.path / "saved.json", {recording});
  const Recording back = load_recordings(scratch.path / "saved.json").at(0);
  CHECK(back.ignition == kStart);
  CHECK(back.errors == recording.errors);
  CHECK(back.observations.at(1).visibility == Visibility::kNight);
  CHECK(back.observations.at(1).detections == recording.observations[1].detections);
  CHECK_THROWS_WITH_AS(load_recordings(made::put_file(scratch.path / "other.json", "{}")),
                       doctest::Contains("other.json: "), Error);
}
