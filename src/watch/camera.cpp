#include "firesight/watch/camera.hpp"

#include "base/fail.hpp"
#include "base/wait.hpp"
#include "firesight/data/sequence.hpp"

namespace firesight {
namespace {

constexpr size_t kLongestName = 200;

}  // namespace

void FrameSource::idle(double seconds, const std::stop_token& stop) { wait_seconds(seconds, stop); }

const std::vector<std::string>& camera_state_names() {
  static const std::vector<std::string> names{"starting",    "clear",   "suspect",   "smoke",
                                              "night",       "ended",   "obscured",  "frozen",
                                              "undecodable", "offline", "unsearched"};
  return names;
}

void Camera::check() const {
  if (name.empty() || name.size() > kLongestName ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    fail<UsageError>("a camera's name must be one line of 1 to {} bytes", kLongestName);
  }
  check_range("interval_seconds", interval_seconds, 0.01, 600);
  check_range("timeout_seconds", timeout_seconds, 0.01, 600);
  DetectOptions{.tile = tile}.check();
  confirm.check();
  if (!timezone.empty()) from_local_time(0, timezone, 0);
}

ViewOptions Camera::view_options() const {
  ViewOptions options;
  for (const CameraView& view : confirm.views) {
    if (!read_picture) fail<UsageError>("the camera \"{}\" has views but no read_picture", name);
    options.pictures.push_back({view.name, read_picture(view.picture)});
  }
  options.aim = fmt::format("{}", confirm.heading.value_or(-1));
  for (const auto& [mask, box] : confirm.masks)
    options.aim += fmt::format(" {} {} {} {}", box.x1, box.y1, box.x2, box.y2);
  return options;
}

}  // namespace firesight
