#include "watch/camera_config.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

void check_source(std::string& source, const fs::path& folder) {
  static const std::set<std::string> schemes{"http", "https", "rtsp", "rtsps", "rtmp", "rtmps"};
  std::error_code ignored;
  if (is_url(source)) {
    const size_t end = source.find(':');
    source.replace(0, end, lower(source.substr(0, end)));
    if (schemes.contains(source.substr(0, end))) return;
  } else if (!source.empty() && fs::exists(folder / source, ignored)) {
    source = folder / source;
    return;
  }
  fail<UsageError>(
      "source must be an http, https, rtsp or rtmp URL, or a file or folder that exists");
}

/// The masks and heading of a camera, or of one of its views.
template <class Aimed>
void read_aim(Table& table, Aimed& aimed) {
  std::vector<CameraMask>& masks = aimed.masks;
  table.each("mask", [&](Table& part) {
    masks.push_back({fmt::format("mask {}", masks.size() + 1), {}});
    part.read("name", masks.back().name, [&] {
      if (std::ranges::count(masks, masks.back().name, &CameraMask::name) > 1)
        fail<UsageError>("this name is given twice");
    });
    part.read("box", masks.back().box, [&] { ConfirmOptions{.masks = {masks.back()}}.check(); });
    part.finish({"box"});
  });
  table.read("heading", aimed.heading,
             [&] { ConfirmOptions{.heading = aimed.heading, .field_of_view = 1}.check(); });
  table.read("field_of_view", aimed.field_of_view,
             [&] { ConfirmOptions{.heading = 0, .field_of_view = aimed.field_of_view}.check(); });
}

}  // namespace

void read_shared(Table& table, Camera& camera) {
  const auto check = [&] { camera.check(); };
  table.read("interval_seconds", camera.interval_seconds, check);
  table.read("timeout_seconds", camera.timeout_seconds, check);
  table.read("tile", camera.tile, check);
  table.read("timezone", camera.timezone, check);
  table.read("threshold", camera.confirm.threshold, check);
  table.read("confirm_seconds", camera.confirm.confirm_seconds, check);
  table.read("update_seconds", camera.confirm.update_seconds, check);
  table.read("end_seconds", camera.confirm.end_seconds, check);
}

CameraConfig read_camera(Table& table, const Camera& usual, const fs::path& folder,
                         std::set<std::string>& names) {
  CameraConfig config{usual, {}};
  Camera& camera = config.camera;
  table.read("name", camera.name, [&] {
    camera.check();
    claim(names, camera.name);
  });
  table.read_expanded("source", config.source, [&] { check_source(config.source, folder); });
  table.read("certificate", camera.certificate,
             [&] { check_certificate(camera.certificate, config.source); });
  read_shared(table, camera);
  read_aim(table, camera.confirm);
  table.each("view", [&](Table& part) {
    CameraView& view = camera.confirm.views.emplace_back();
    part.read("name", view.name);
    std::string picture;
    part.read("picture", picture, [&] {
      view.picture = folder / picture;
      std::error_code ignored;
      if (!fs::is_regular_file(view.picture, ignored))
        fail<UsageError>("picture must be a file that holds a frame of this view");
    });
    read_aim(part, view);
    part.finish({"name", "picture"});
    check_at(part.node(), [&] { ConfirmOptions{.views = camera.confirm.views}.check(); });
  });
  table.finish({"name", "source"});
  check_at(table.node(), [&] { camera.check(); });
  return config;
}

}  // namespace firesight
