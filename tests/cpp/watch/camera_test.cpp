#include "firesight/watch/camera.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"

using namespace firesight;

TEST_CASE("a source is live and endless unless it says otherwise, and a stop ends its wait") {
  struct Blank final : FrameSource {
    std::optional<Frame> read(const std::stop_token& /*stop*/) override { return {}; }
  } source;
  source.follow();
  source.resume("elsewhere");
  source.skip_to(60);
  CHECK(source.live());
  CHECK_FALSE(source.ended());
  CHECK(source.position().empty());
  std::stop_source stop;
  stop.request_stop();
  source.idle(1e6, stop.get_token());
}

TEST_CASE("a camera's settings are checked") {
  CHECK_NOTHROW(Camera{.name = "ridge", .timezone = "Europe/Madrid"}.check());
  for (const Camera& wrong :
       {Camera{}, Camera{.name = "two\nlines"}, Camera{.name = "a", .interval_seconds = 0},
        Camera{.name = "a", .confirm = {.threshold = 2}},
        Camera{.name = "a", .timezone = "Mars/Olympus"}}) {
    CHECK_THROWS_AS(wrong.check(), UsageError);
  }
}

TEST_CASE("a camera's views come with their pictures, and its aim follows its heading and masks") {
  Camera camera{.name = "a", .confirm = {.views = {{"north", "north.jpg"}}}};
  CHECK_THROWS_AS(static_cast<void>(camera.view_options()), UsageError);
  camera.read_picture = [](const std::filesystem::path& path) {
    CHECK(path == "north.jpg");
    return Image(Size{4, 3});
  };
  const ViewOptions plain = camera.view_options();
  CHECK(plain.pictures.at(0).name == "north");
  CHECK(plain.pictures.at(0).image.size() == Size{4, 3});
  camera.confirm.heading = 90;
  const std::string turned = camera.view_options().aim;
  CHECK(turned != plain.aim);
  camera.confirm.masks = {{"chimney", {0, 0, 0.5, 0.5}}};
  CHECK(camera.view_options().aim != turned);
}

TEST_CASE("each camera state has its name") {
  const auto name = [](CameraState state) {
    return camera_state_names().at(static_cast<size_t>(state));
  };
  CHECK(name(CameraState::kStarting) == "starting");
  CHECK(name(CameraState::kSmoke) == "smoke");
  CHECK(name(CameraState::kObscured) == "obscured");
  CHECK(name(CameraState::kUnsearched) == "unsearched");
}
