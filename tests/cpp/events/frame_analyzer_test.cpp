#include "firesight/events/frame_analyzer.hpp"

#include <doctest/doctest.h>

#include <set>

#include "firesight/confirmation.hpp"
#include "made_frames.hpp"

using namespace firesight;
using made::frame;
using made::painted;

namespace {

const made::RedSquares kDetector;

/// A source with a frame every `step` seconds.
struct Source {
  explicit Source(const ViewOptions& views = {}, ConfirmOptions options = {})
      : analyzer(kDetector, {.threshold = 0.1F}, views), confirmer(std::move(options), 0.5F) {}

  Observation show(const Image& image) {
    const Observation observation = analyzer.look(Frame::of(image, time += step));
    for (const auto& [phase, event] : confirmer.add(observation)) {
      if (phase == Phase::kStart) starts.push_back(event);
    }
    return observation;
  }
  Observation show(unsigned view, bool fire = false) { return show(frame(view, ++number, fire)); }
  void stay(unsigned view, int frames, bool fire = false) {
    for (int i = 0; i < frames; ++i) show(view, fire);
  }

  FrameAnalyzer analyzer;
  Confirmer confirmer;
  double time = 0, step = 60;
  unsigned number = 0;
  std::vector<Event> starts;
};

Image fogged(const Image& image, int percent, int from_x = 0) {
  return painted(image, [&](int x, int, int, int value) {
    return x < from_x ? value : (value * (100 - percent) + 190 * percent) / 100;
  });
}

Image with_clock(const Image& image, int left, int top, unsigned tick) {
  return painted(image, [&](int x, int y, int, int value) {
    const bool inside = x >= left && x < left + 24 && y >= top && y < top + 6;
    return !inside ? value : (tick * 2654435761U >> (x - left)) % 2 == 0 ? 0 : 255;
  });
}

Image dimmed(const Image& image, int parts) {
  return painted(image, [&](int, int, int, int value) { return value / parts; });
}

}  // namespace

TEST_CASE("a fire on a patrol alerts as soon as on a fixed camera, with references of its view") {
  Source fixed;
  fixed.stay(1, 5);
  fixed.stay(1, 10, true);
  for (const unsigned poses : {2U, 4U, 12U}) {
    Source patrol;
    patrol.step = 60.0 / poses;
    std::set<int> views;
    for (int round = 0; round < 15; ++round) {
      for (unsigned pose = poses; pose >= 1; --pose) {
        views.insert(patrol.show(pose, pose == 1 && round >= 5).view);
        if (round == 0) continue;
        const double age = patrol.time - patrol.analyzer.reference().value().time;
        CHECK(std::fmod(age, 60) == 0);
      }
    }
    CHECK(views.size() == poses);
    REQUIRE(patrol.starts.size() == 1);
    CHECK(patrol.starts[0].started == fixed.starts.at(0).started);
  }
}

TEST_CASE("fires at one place of two views are two events, and of two sizes of a view one") {
  Source patrol;
  Source sizes;
  for (unsigned round = 0; round < 8; ++round) {
    for (const int each : {1, 2}) {
      patrol.show(each, true);
      sizes.show(made::with_fire(made::with_grain(made::ground(1, 0, each), round)));
    }
  }
  CHECK(patrol.starts.size() == 2);
  CHECK(sizes.starts.size() == 1);
}

TEST_CASE("a camera's heading and masks hold only in the view that they were given for") {
  const ConfirmOptions aimed{.heading = 90, .field_of_view = 60};
  Source turned({}, aimed);
  turned.stay(1, 5);
  turned.stay(2, 6, true);
  turned.stay(1, 6, true);
  REQUIRE(turned.starts.size() == 2);
  CHECK(!turned.starts[0].bearing);
  CHECK(turned.starts[1].bearing);

  Source masked({}, {.masks = {{"chimney", {0, 0, 1, 1}}}});
  masked.stay(1, 6, true);
  CHECK(masked.starts.empty());
  masked.stay(2, 6, true);
  CHECK(masked.starts.size() == 1);

  Source patrol({}, aimed);
  for (unsigned i = 0; i < 24; ++i) patrol.show(i % 3, true);
  REQUIRE(patrol.starts.size() == 3);
  CHECK(std::ranges::none_of(patrol.starts, [](const Event& e) { return e.bearing.has_value(); }));

  Source creeping({}, aimed);
  Observation last;
  for (int pan = 0; pan < 30; ++pan)
    last = creeping.show(made::with_grain(made::ground(1, pan), pan));
  CHECK(!last.home);
}

TEST_CASE("named views have their own heading and masks, in whatever order they come") {
  const ViewOptions views{
      {{"east", frame(1, 900)}, {"west", frame(2, 901)}, {"town", frame(3, 902)}}};
  Source source(views, {.views = {{"east", {}, {}, 90, 60},
                                  {"west", {}, {}, 270, 60},
                                  {"town", {}, {{"all", {0, 0, 1, 1}}}}}});
  for (unsigned i = 0; i < 24; ++i) source.show(4 - i % 4, true);
  REQUIRE(source.starts.size() == 3);
  CHECK(!source.starts[0].bearing);
  CHECK(source.starts[1].view_name == "west");
  CHECK(source.starts[1].bearing.value() == doctest::Approx(270 - 4.128).epsilon(1e-4));
  CHECK(source.starts[2].bearing.value() == doctest::Approx(90 - 4.128).epsilon(1e-4));
  CHECK(source.confirmer.suppressed().at(0).boxes == 6);
  CHECK_THROWS_AS(Source({{{"a", frame(1, 1)}, {"b", frame(1, 2)}}}), UsageError);
}

TEST_CASE("views outlast a restart, until the heading is changed") {
  Source before({.aim = "90"});
  before.stay(1, 5);
  before.stay(2, 5);
  Source after({.aim = "90", .saved = before.analyzer.save()});
  CHECK(after.show(fogged(frame(2, 99), 75)).visibility == Visibility::kObscured);
  CHECK(!after.show(2).home);
  CHECK(after.show(1).home);
  CHECK(Source({.aim = "120", .saved = before.analyzer.save()}).show(2).home);
  CHECK_THROWS_AS(Source({.saved = R"({"views": [{"id": 1}]})"}), Error);
}

TEST_CASE("memory is bounded, however many views come") {
  Source source;
  source.stay(0, 40);
  for (unsigned view = 1; view <= 2 * kMaxViews; ++view) CHECK(source.show(view).new_view);
  CHECK(source.analyzer.save().size() < kMaxViews * 4000);
  CHECK(source.show(0).home);
}

TEST_CASE("a view that has lost its detail is obscured, whatever stays sharp") {
  for (const int from_x : {0, 20, 70}) {
    for (const int percent : {75, 100}) {
      Source source;
      source.stay(1, 5);
      for (unsigned i = 0; i < 30; ++i) {
        const Image image = made::with_grain(fogged(made::ground(1), percent, from_x), i);
        CHECK(source.show(with_clock(image, 100, 70, i)).visibility == Visibility::kObscured);
      }
      CHECK(source.show(1).visibility == Visibility::kDay);
    }
  }
}

TEST_CASE("fog that comes over an hour does not become the usual view") {
  Source source;
  Visibility visibility = Visibility::kDay;
  for (int minute = 0; minute < 75; ++minute)
    visibility = source.show(made::with_grain(fogged(made::ground(1), minute), minute)).visibility;
  CHECK(visibility == Visibility::kObscured);
}

TEST_CASE("darkness is night, unless it comes at once without detail or outlasts a night") {
  const auto black = [](unsigned number) {
    return made::with_grain(dimmed(made::ground(1), 300), number);
  };
  Source source;
  source.stay(1, 3);
  CHECK(source.show(dimmed(frame(1, 50), 8)).visibility == Visibility::kNight);
  source.step = 3600;
  for (unsigned hour = 1; hour < 30; ++hour)
    CHECK(source.show(black(hour)).visibility ==
          (hour < 20 ? Visibility::kNight : Visibility::kObscured));
  source.step = 60;
  CHECK(source.show(1).visibility == Visibility::kDay);
  CHECK(source.show(black(40)).visibility == Visibility::kObscured);
}

TEST_CASE("a night of lamps keeps the view's masks") {
  Source source;
  source.stay(1, 3);
  const Image lamps = painted(made::ground(7), [](int x, int y, int colour, int value) {
    return x % 23 < 3 && y % 17 < 3 ? 255 : value / 2 - 8 * colour;
  });
  const Observation night = source.show(made::with_grain(lamps, 1));
  CHECK(night.visibility == Visibility::kNight);
  CHECK(night.home);
}

TEST_CASE("a held picture is frozen wherever its clock is, and its boxes confirm nothing") {
  for (const auto& [left, top] : {std::pair(2, 2), std::pair(100, 58), std::pair(10, 100)}) {
    Source source;
    const Image held = frame(1, 0, true);
    for (unsigned tick = 1; tick < 20; ++tick) {
      const Visibility visibility = source.show(with_clock(held, left, top, tick)).visibility;
      CHECK(visibility == (tick == 1 ? Visibility::kDay : Visibility::kFrozen));
    }
    CHECK(source.starts.empty());
    CHECK(source.show(1).visibility == Visibility::kDay);
  }
}

TEST_CASE("a plume that is all that moves in a still picture alerts") {
  Source source;
  source.show(made::ground(1));
  for (int i = 0; i < 8; ++i) {
    source.show(painted(made::with_fire(made::ground(1)), [&](int, int, int colour, int value) {
      return colour == 2 && value == 0 ? 25 * i : value;
    }));
  }
  CHECK(source.starts.size() == 1);
}

TEST_CASE("times that stand still or go back do not stop the evidence") {
  for (const double step : {0.0, -60.0}) {
    Source source;
    source.step = step;
    source.stay(1, 8, true);
    CHECK(source.starts.size() == 1);
  }
}

TEST_CASE("each visibility has its name") {
  CHECK(visibility_names() ==
        std::vector<std::string>{"day", "night", "obscured", "repeat", "frozen"});
  CHECK(visibility_names().at(static_cast<size_t>(Visibility::kFrozen)) == "frozen");
}

TEST_CASE("a damaged frame is undecodable, and the next is analysed as the first") {
  FrameAnalyzer analyzer(kDetector, {});
  const Frame damaged{0, [](const auto&) -> Frame::Pixels { throw Error("cut short"); }};
  CHECK_THROWS_WITH_AS(analyzer.look(damaged), doctest::Contains("cut short"), UndecodableError);
  const Observation first = analyzer.look(Frame::of(frame(1, 1, /*fire=*/true), 60));
  CHECK(first.time == 60);
  CHECK(first.size == made::kSize);
  CHECK(first.visibility == Visibility::kDay);
  CHECK(first.detections == Detections{{made::kFire, 0.6F}});
  CHECK_FALSE(analyzer.reference());
  CHECK_THROWS_AS(FrameAnalyzer(kDetector, {}, {.saved = "{"}), Error);
}

TEST_CASE("a view that repeats does not make a calm one count as held") {
  Source source;
  for (int round = 0; round < 4; ++round) {
    source.show(made::ground(1));
    // Its brightness rises by 0.4 levels: more than freezes a view, and less than thaws one.
    const Image calm = painted(made::ground(2), [&](int x, int y, int, int value) {
      return value + ((x + 2 * y) % 5 + 2 * round) / 5;
    });
    CHECK(source.show(calm).visibility == Visibility::kDay);
  }
}

TEST_CASE("a fire alerts on a patrol whose other view only repeats") {
  Source source;
  source.step = 30;
  for (int round = 0; round < 5; ++round) {
    source.show(made::ground(2));
    source.show(1, true);
  }
  CHECK(source.starts.size() == 1);
}
