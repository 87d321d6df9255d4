#include "watch/health.hpp"

#include <doctest/doctest.h>

using namespace firesight;

namespace {

struct Watched {
  CameraState show(Visibility visibility, const Detections& boxes = {}, int views = 1,
                   bool is_new = false) {
    const Observation observation{.time = time += 30,
                                  .size = {100, 100},
                                  .visibility = visibility,
                                  .detections = boxes,
                                  .new_view = is_new,
                                  .views = views};
    confirmer.add(observation);
    health.on_frame(0);
    health.on_observation(observation, confirmer, 0);
    return health.at(0).state;
  }

  Confirmer confirmer{{}, 0.5F};
  Health health{{.name = "a", .interval_seconds = 30}, 0};
  double time = 0;
};

}  // namespace

TEST_CASE("blindness and night are reported during an event") {
  Watched camera;
  for (int i = 0; i < 4; ++i) camera.show(Visibility::kDay, {{{1, 1, 9, 9}, 0.9F}});
  CHECK(camera.show(Visibility::kNight) == CameraState::kSmoke);
  CHECK(camera.health.condition(0) == CameraState::kNight);
  CHECK(camera.show(Visibility::kObscured) == CameraState::kObscured);
  CHECK(camera.show(Visibility::kDay) == CameraState::kSmoke);
  camera.show(Visibility::kFrozen);
  CHECK(camera.show(Visibility::kFrozen) == CameraState::kFrozen);
}

TEST_CASE("a patrol with one obscured view, or without any that comes twice, is never clear") {
  Watched patrol;
  for (int i = 0; i < 20; ++i)
    CHECK(patrol.show(i % 4 == 0 ? Visibility::kObscured : Visibility::kDay, {}, 3) ==
          CameraState::kObscured);
  Watched spinning;
  for (size_t i = 0; i < 40; ++i) {
    CHECK(spinning.show(Visibility::kDay, {}, 1, true) ==
          (i < kMaxViews ? CameraState::kStarting : CameraState::kUnsearched));
  }
}

TEST_CASE("a camera that mostly fails gets one message, and one that seldom does gets none") {
  for (const int failures : {2, 10, 16}) {
    BlindTimer timer(300, false);
    int messages = 0;
    for (int read = 0; read < 2000; ++read)
      messages +=
          timer.pass(10, read % 20 < failures ? CameraState::kOffline : CameraState::kClear);
    CHECK(messages == (failures == 2 ? 0 : 1));
    timer.pass(150, CameraState::kClear);
    CHECK(!timer.told());
  }
}
