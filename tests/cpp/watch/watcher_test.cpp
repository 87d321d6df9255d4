#include "firesight/watcher.hpp"

#include <doctest/doctest.h>

#include <random>

#include "scratch.hpp"
#include "watch/health.hpp"

using namespace firesight;

namespace {

struct AlwaysSmoke final : Detector {
  AlwaysSmoke() : Detector({{"smoke"}, {1}, 0.5F, 2}) {}
  [[nodiscard]] Detections predict(const Query& /*query*/) const override {
    return {{{8, 8, 20, 20}, 0.9F}};
  }
};

/// A frame a minute of one view, each with its own grain.
class Film final : public FrameSource {
 public:
  [[nodiscard]] bool live() const override { return false; }
  [[nodiscard]] bool ended() const override { return minute_ == 20; }
  void skip_to(double time) override { minute_ = static_cast<unsigned>(time / 60) + 1; }
  std::optional<Frame> read(const std::stop_token& /*stop*/) override {
    Image image(Size{64, 48});
    std::mt19937 view(0);
    std::mt19937 grain(minute_);
    std::generate_n(image.row(0), 64 * 48 * 3, [&] { return view() % 200 + grain() % 5; });
    return Frame::of(image, 60.0 * minute_++);
  }

 private:
  unsigned minute_ = 0;
};

std::vector<Camera> films(int count) {
  std::vector<Camera> cameras;
  cameras.reserve(count);
  for (int i = 0; i < count; ++i)
    cameras.push_back({std::to_string(i), std::make_shared<Film>(), 0.1});
  return cameras;
}

}  // namespace

TEST_CASE("messages are stored before they are sent, and wait for a sink across runs") {
  const Scratch scratch;
  const WatchOptions options{.store = scratch.path, .listen = ""};
  const auto detector = std::make_shared<AlwaysSmoke>();
  std::vector<std::string> told;
  const AlertSink down{
      "a", [](const Message&, const std::stop_token&) -> Receipt { throw Error("down"); }};
  Watcher(detector, films(8), options, {{down}})
      .run({}, {.on_message = [&](const Message& message) { told.push_back(message.id); }});
  CHECK(told.size() == 8 * 4);

  std::vector<std::string> stored;
  read_messages(scratch.path, [&](const Message& message) { stored.push_back(message.id); });
  CHECK(std::ranges::is_permutation(stored, told));
  std::vector<std::string> sent;
  const AlertSink up{"a", [&](const Message& message, const std::stop_token&) {
                       sent.push_back(message.id);
                       return Receipt{};
                     }};
  Watcher(detector, films(8), options, {{up}}).run();
  std::ranges::stable_partition(stored,
                                [](const std::string& id) { return id.ends_with("start"); });
  CHECK(sent == stored);
}

TEST_CASE("a fire gives one start with its evidence, and the status tells what was done") {
  const Scratch scratch;
  const WatchOptions options{.store = scratch.path, .listen = "127.0.0.1:0"};
  const auto detector = std::make_shared<AlwaysSmoke>();
  const AlertSink sink{"a", [](const Message&, const std::stop_token&) { return Receipt{}; }};
  Watcher watcher(detector, films(1), options,
                  {{sink}, [](const ImageView&, const Detections&) { return "evidence"; }});
  CHECK(watcher.url().starts_with("http://127.0.0.1:"));
  CHECK_THROWS_WITH_AS(Watcher(detector, films(1), options), doctest::Contains("another watcher"),
                       Error);
  std::vector<CameraState> states;
  watcher.run({}, {.on_state = [&](const CameraStatus& now) { states.push_back(now.state); }});
  CHECK(states.back() == CameraState::kEnded);

  std::vector<std::string> kinds;
  read_messages(scratch.path, [&](const Message& stored) {
    kinds.push_back(stored.kind);
    if (stored.kind == "start") CHECK(stored.jpeg == "evidence");
  });
  CHECK(kinds == std::vector<std::string>{"start", "update", "update", "update"});
  const WatchStatus status = watcher.status();
  CHECK(status.cameras.at(0).searched == 20);
  CHECK(status.cameras.at(0).open_events == 1);
  CHECK(status.sinks.at(0).delivered == 4);
  CHECK(status.sinks.at(0).waiting == 0);
}

TEST_CASE("a watcher's options are checked") {
  CHECK_NOTHROW(WatchOptions{}.check());
  CHECK_THROWS_AS(WatchOptions{.listen = "nowhere"}.check(), UsageError);
  CHECK_THROWS_AS(WatchOptions{.keep_days = -1}.check(), UsageError);
  CHECK_THROWS_AS(WatchOptions{.allowed_hosts = {"*.example"}}.check(), UsageError);
}

TEST_CASE("a test message belongs to no camera or event") {
  const Message trial = test_message();
  CHECK(trial.kind == "test");
  CHECK((trial.camera + trial.event).empty());
  CHECK(doctest::String(trial.json.c_str()) == doctest::Contains(trial.id.c_str()));
}

TEST_CASE("each state comes by its deadline") {
  const Confirmer confirmer({}, 0.5F);
  Health health({.name = "a", .interval_seconds = 30, .timeout_seconds = 10}, 0);
  const auto frame = [&](double time, Visibility visibility) {
    health.on_frame(time);
    health.on_observation({time, {}, visibility, false, {}}, confirmer, time);
    return health.at(time).state;
  };
  CHECK(frame(0, Visibility::kDay) == CameraState::kStarting);
  CHECK(frame(30, Visibility::kDay) == CameraState::kClear);
  CHECK(frame(60, Visibility::kRepeat) == CameraState::kClear);
  CHECK(health.at(76).state == CameraState::kFrozen);
  CHECK(frame(90, Visibility::kNight) == CameraState::kNight);
  CHECK(health.at(160).state == CameraState::kNight);
  CHECK(health.at(161).state == CameraState::kOffline);
  health.on_frame(170);
  CHECK(health.at(170).state == CameraState::kUnsearched);
  health.on_fault(CameraState::kUndecodable, "half");
  CHECK(frame(200, Visibility::kRepeat) == CameraState::kFrozen);
  CHECK(frame(230, Visibility::kDay) == CameraState::kClear);
}
