#include "firesight/confirmation.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "firesight/base/error.hpp"

using namespace firesight;

namespace {

constexpr Size kFrame{1000, 600};
constexpr Box kPlume{480, 280, 520, 320};

Observation seen(double time, Detections boxes, Visibility visibility = Visibility::kDay) {
  return {time, kFrame, visibility, false, std::move(boxes)};
}

/// The times of the changes of one phase, over a frame every `step` seconds.
std::vector<double> run(Confirmer& confirmer, Phase phase, double step, double end,
                        const std::function<Observation(double)>& at) {
  std::vector<double> times;
  for (int frame = 0; frame * step <= end; ++frame) {
    for (const EventChange& change : confirmer.add(at(frame * step))) {
      if (change.phase == phase) times.push_back(frame * step);
    }
  }
  return times;
}

std::vector<double> starts(double step, double end, const std::function<Observation(double)>& at) {
  Confirmer confirmer({}, 0.5F);
  return run(confirmer, Phase::kStart, step, end, at);
}

}  // namespace

TEST_CASE("a fast camera needs as long as a slow one") {
  const auto steady = [](double time) { return seen(time, {{kPlume, 0.5F}}); };
  const double fast = starts(0.5, 900, steady).at(0);
  CHECK(fast == ConfirmOptions{}.confirm_seconds);
  for (const double step : {5.0, 30.0, 60.0}) {
    const std::vector times = starts(step, 900, steady);
    REQUIRE(times.size() == 1);
    CHECK(times[0] >= fast - 0.5);
    CHECK(times[0] <= fast + step);
  }
}

TEST_CASE("one frame is no fire, however sure, and repeats add nothing") {
  CHECK(starts(600, 6000, [](double time) {
          return seen(time, time == 1200 ? Detections{{kPlume, 1}} : Detections{});
        }).empty());
  CHECK(starts(60, 6000, [](double time) {
          return seen(time, {{kPlume, 1}}, time > 0 ? Visibility::kRepeat : Visibility::kDay);
        }).empty());
}

TEST_CASE("growth confirms sooner, but only from a fixed base") {
  const auto first = [](Box speed) {
    return starts(5, 900,
                  [&](double time) {
                    const auto t = static_cast<float>(time);
                    return seen(time, {{{480 + speed.x1 * t, 280 + speed.y1 * t, 520 + speed.x2 * t,
                                         320 + speed.y2 * t},
                                        0.5F}});
                  })
        .at(0);
  };
  CHECK(first({0, -0.5F, 0.5F, 0}) < first({}));
  CHECK(first({}) == first({0.8F, -0.5F, 1.3F, -0.5F}));
}

TEST_CASE("a fire that flickers, splits and grows is one event, and another fire is another") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    const auto share = [&] { return static_cast<float>(random() % 1000) / 1000; };
    const auto times = starts(60, 7200, [&](double time) {
      const float reach = 20 + static_cast<float>(time) / 40;
      Detections boxes;
      const bool hidden = time > 1800 && time < 1800 + 6 * 60;
      if (share() < 0.8F && !hidden) {
        boxes.push_back(
            {{200, 320 - reach * (1 + share() / 3), 220 + reach, 320}, 0.5F + share() / 3});
        boxes.push_back(
            {{200 + reach, 300 - reach, 220 + 1.5F * reach, 320 - reach / 2}, 0.6F * share()});
      }
      if (time >= 3600) boxes.push_back({{800, 300, 830, 330}, 0.7F});
      return seen(time, boxes);
    });
    REQUIRE(times.size() == 2);
    CHECK(times[0] < 900);
    CHECK(times[1] >= 3600);
  }
}

TEST_CASE("only daylight viewing ends an event") {
  Confirmer confirmer({}, 0.5F);
  const auto ends = run(confirmer, Phase::kEnd, 60, 40000, [](double time) {
    if (time <= 600) return seen(time, {{kPlume, 0.9F}});
    return seen(time, {}, time <= 30000 ? Visibility::kNight : Visibility::kDay);
  });
  CHECK(ends == std::vector{31800.0});
}

TEST_CASE("an event goes on after a restart, a long gap and a change of resolution") {
  Confirmer before({}, 0.5F);
  run(before, Phase::kStart, 60, 600, [](double time) { return seen(time, {{kPlume, 0.9F}}); });
  Confirmer after({}, 0.5F, before.open_events());
  const auto again = run(after, Phase::kStart, 60, 600, [](double time) {
    return Observation{
        time + 9000, {2000, 1200}, Visibility::kDay, false, {{kPlume.scaled(2, 2), 0.9F}}};
  });
  CHECK(again.empty());
  CHECK(after.open_events().size() == 1);
}

TEST_CASE("a mask takes a small box inside it, but not a plume that has grown out of it") {
  Confirmer confirmer({.masks = {{"town", {0.3F, 0.4F, 0.9F, 1}}}}, 0.5F);
  const auto times = run(confirmer, Phase::kStart, 60, 1200, [](double time) {
    return seen(time, {{time < 600 ? kPlume : Box{480, 100, 520, 320}, 0.9F}});
  });
  CHECK(times == std::vector{660.0});
  CHECK(confirmer.suppressed().at(0).boxes == 10);
}

TEST_CASE("bearings wrap at north and follow the lens") {
  const auto bearing = [](double field, float x) {
    Confirmer confirmer({.heading = 10, .field_of_view = field}, 0.5F);
    run(confirmer, Phase::kStart, 60, 300,
        [&](double time) { return seen(time, {{{x - 9, 0, x + 9, 20}, 1}}); });
    return confirmer.open_events().at(0).bearing.value();
  };
  CHECK(bearing(90, 250) == doctest::Approx(370 - 26.565051));
  CHECK(bearing(60, 500) == doctest::Approx(10));
  CHECK(bearing(90, 750) == doctest::Approx(10 + 26.565051));
  CHECK(bearing(360, 750) == doctest::Approx(100));
}

TEST_CASE("a fire under a false event that is still open gets a start of its own") {
  for (const double cloud_until : {600.0, 1e9}) {
    for (const bool surer : {false, true}) {
      const auto at = [&](double time) {
        const float reach = surer ? 0 : static_cast<float>(time - 1800) / 10;
        if (time >= 1800)
          return seen(time, {{{480, 280 - reach, 520 + reach, 320}, surer ? 0.9F : 0.55F}});
        return seen(time, time < cloud_until ? Detections{{kPlume, 0.55F}} : Detections{});
      };
      const std::vector times = starts(60, 7200, at);
      REQUIRE(times.size() == 2);
      CHECK(times[1] > 1800);
      CHECK(times[1] <= 2400);
      Confirmer confirmer({}, 0.5F);
      CHECK(run(confirmer, Phase::kEnd, 60, 7200, at) == std::vector{times[1]});
    }
  }
}

TEST_CASE("one large box does not outgrow an event, nor does a fire that grew unwatched") {
  constexpr Box kLarge{400, 100, 700, 320};
  CHECK(starts(60, 7200, [&](double time) {
          return seen(time, {{time == 3600 ? kLarge : kPlume, 0.6F}});
        }).size() == 1);
  CHECK(starts(60, 7200, [&](double time) {
          if (time > 600 && time < 5000) return seen(time, {}, Visibility::kObscured);
          return seen(time, {{time > 600 ? kLarge : kPlume, 0.6F}});
        }).size() == 1);
}

TEST_CASE("a gap within end_seconds leaves one fire one event") {
  for (const double minutes : {6.0, 29.0, 31.0}) {
    const auto times = starts(60, 7200, [&](double time) {
      const bool hidden = time > 600 && time < 600 + 60 * minutes;
      return seen(time, hidden ? Detections{} : Detections{{kPlume, 0.7F}});
    });
    CHECK(times.size() == (minutes < 30 ? 1 : 2));
  }
}

TEST_CASE("an event does not swallow a fire that starts after a break") {
  const auto starts_after = [](double hours, double clear_minutes) {
    return starts(60, 600 + hours * 3600 + 3000,
                  [&](double time) {
                    const double back = 600 + hours * 3600;
                    if (time > 600 && time < back) return seen(time, {}, Visibility::kRepeat);
                    const bool clear = time >= back && time < back + 60 * clear_minutes;
                    return seen(time, clear ? Detections{} : Detections{{kPlume, 0.7F}});
                  })
        .size();
  };
  CHECK(starts_after(3, 0) == 1);
  CHECK(starts_after(3, 2) == 1);
  CHECK(starts_after(3, 10) == 2);
  CHECK(starts_after(25, 0) == 2);
}

TEST_CASE("a fire from a folder's history that still burns starts again as news") {
  Confirmer confirmer({}, 0.5F);
  std::vector<bool> history;
  for (int minute = 0; minute < 20; ++minute) {
    Observation observation = seen(60.0 * minute, {{kPlume, 0.7F}});
    observation.history = minute < 10;
    for (const auto& [phase, event] : confirmer.add(observation)) {
      if (phase == Phase::kStart) history.push_back(event.history);
    }
  }
  CHECK(history == std::vector{true, false});
}

TEST_CASE("a faint box is tracked, a sure one is suspected, and an event is neither") {
  Confirmer confirmer({.threshold = 0.6F}, 0.9F);
  CHECK(confirmer.least_score() == doctest::Approx(0.48));
  CHECK(confirmer.add(seen(0, {})).empty());
  CHECK_FALSE(confirmer.tracking());
  confirmer.add(seen(10, {{kPlume, 0.55F}}));
  CHECK(confirmer.tracking());
  CHECK_FALSE(confirmer.suspects());
  confirmer.add(seen(20, {{kPlume, 0.6F}}));
  CHECK(confirmer.suspects());
  for (int minute = 1; minute < 6; ++minute) confirmer.add(seen(60.0 * minute, {{kPlume, 0.6F}}));
  CHECK(confirmer.open_events().size() == 1);
  CHECK_FALSE(confirmer.tracking());
  CHECK_FALSE(confirmer.suspects());
}

TEST_CASE("options of confirmation that are out of range or contradict each other are refused") {
  const auto check = [](const ConfirmOptions& options) { options.check(); };
  CHECK_NOTHROW(check({.heading = 90, .field_of_view = 60}));
  CHECK_THROWS_AS(check({.threshold = 0.F}), UsageError);
  CHECK_THROWS_AS(check({.confirm_seconds = 0}), UsageError);
  CHECK_THROWS_WITH_AS(check({.views = {{"north"}, {"north"}}}),
                       doctest::Contains("name of its own"), UsageError);
  CHECK_THROWS_WITH_AS(check({.heading = 90, .field_of_view = 60, .views = {{"north"}}}),
                       doctest::Contains("in each view"), UsageError);
  CHECK_THROWS_AS(Confirmer({.end_seconds = -1}, 0.5F), UsageError);
}
