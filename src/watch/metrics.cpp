// Prometheus' text format, version 0.0.4.
#include "base/fail.hpp"
#include "watch/status_text.hpp"

namespace firesight {
namespace {

std::string label(const char* name, const std::string& value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

class Metrics {
 public:
  void open(const std::string& name, const char* help) {
    name_ = "firesight_" + name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }

  template <class Number>
  void add(const std::string& labels, Number value) {
    text += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : '{' + labels + '}', value);
  }

  template <class Status>
  void each(const std::vector<Status>& all, const char* key, const std::string& name,
            int64_t Status::* field, const char* help) {
    open(name, help);
    for (const Status& status : all) add(label(key, status.name), status.*field);
  }

  std::string text;

 private:
  std::string name_;
};

}  // namespace

std::string metrics_text(const WatchStatus& status) {
  Metrics metrics;
  metrics.open("camera_state", "1 for the state that the camera is in.");
  const std::vector<std::string>& states = camera_state_names();
  for (const CameraStatus& camera : status.cameras) {
    for (size_t i = 0; i < states.size(); ++i) {
      metrics.add(label("camera", camera.name) + ',' + label("state", states[i]),
                  i == static_cast<size_t>(camera.state) ? 1 : 0);
    }
  }
  metrics.open("last_frame_timestamp_seconds", "The time of the camera's last new frame.");
  for (const CameraStatus& camera : status.cameras) {
    if (camera.last_frame) metrics.add(label("camera", camera.name), *camera.last_frame);
  }
  metrics.open("boxes_suppressed_total", "Boxes at or above the threshold that a mask took.");
  for (const CameraStatus& camera : status.cameras) {
    for (const MaskCount& mask : camera.suppressed)
      metrics.add(label("camera", camera.name) + ',' + label("mask", mask.name), mask.boxes);
  }
  const auto cameras = [&](const char* name, int64_t CameraStatus::* field, const char* help) {
    metrics.each(status.cameras, "camera", name, field, help);
  };
  cameras("open_events", &CameraStatus::open_events, "Events that have not ended.");
  cameras("frames_searched_total", &CameraStatus::searched, "Frames that were searched.");
  cameras("frames_dropped_total", &CameraStatus::dropped, "Frames that a newer one replaced.");
  cameras("frames_repeated_total", &CameraStatus::repeats, "Frames that had come before.");
  cameras("frame_errors_total", &CameraStatus::errors, "Reads and searches that failed.");
  cameras("camera_moves_total", &CameraStatus::moves, "Times that the view changed.");
  metrics.each(status.sinks, "sink", "messages_waiting", &SinkStatus::waiting,
               "Messages not yet delivered.");
  metrics.each(status.sinks, "sink", "messages_delivered_total", &SinkStatus::delivered,
               "Messages delivered.");
  metrics.each(status.sinks, "sink", "delivery_failures_total", &SinkStatus::failures,
               "Tries that failed.");
  metrics.open("store_bytes", "What the store holds.");
  metrics.add("", status.store_bytes);
  metrics.open("store_failing", "1 while the store cannot be written or its disk is nearly full.");
  metrics.add("", status.store_error.empty() ? 0 : 1);
  metrics.open("store_damage_total", "Files and records that were found damaged or missing.");
  metrics.add("", status.store_damage);
  metrics.open("messages_unstored", "Messages held only in memory.");
  metrics.add("", status.unstored);
  return metrics.text;
}

}  // namespace firesight
