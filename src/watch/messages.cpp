#include "watch/messages.hpp"

#include <fmt/chrono.h>

#include <atomic>

#include "base/checksum.hpp"
#include "base/json.hpp"
#include "base/rounding.hpp"
#include "base/wait.hpp"

namespace firesight {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, x1, y1, x2, y2)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Detection, box, score, label)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Event, first_seen, started, last_seen, size, origin,
                                                latest, peak_score, number, extent, announced,
                                                unseen_seconds, level_score, level_area,
                                                level_seconds, view, view_name, history)

namespace {

constexpr int kMessageVersion = 1;

/// Safe in a header, a URL and a file name, whatever the camera is called.
std::string id_for(const std::string& camera, double time) {
  Checksum sum;
  sum.add(camera);
  return fmt::format("{}-{:.0f}", sum.text(), time * 1000);
}

std::string event_id(const std::string& camera, const Event& event) {
  return fmt::format("{}-{}", id_for(camera, event.started), event.number);
}

Json corners(const Box& box) {
  return {rounded(box.x1, 10), rounded(box.y1, 10), rounded(box.x2, 10), rounded(box.y2, 10)};
}

Message with_json(Message message, double time, const Json& more) {
  Json json{{"version", kMessageVersion}, {"id", message.id},       {"kind", message.kind},
            {"camera", message.camera},   {"time", utc_text(time)}, {"summary", message.summary}};
  json.update(more);
  message.json = dump_json(json);
  return message;
}

}  // namespace

std::string utc_text(double time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(time)));
}

Message event_message(const std::string& camera, const EventChange& change, double time,
                      const std::vector<std::string>& class_names) {
  const auto& [phase, event] = change;
  const auto index = static_cast<size_t>(phase);
  const std::string kind = std::array{"start", "update", "end"}.at(index);
  // An event may have begun under another detector.
  const std::string& label =
      class_names.at(event.latest.label < std::ssize(class_names) ? event.latest.label : 0);
  const std::string bearing =
      event.bearing ? fmt::format(" at bearing {:.1f}", *event.bearing) : "";
  const std::string summary =
      fmt::format("{}{}: {}{} {} (score {:.2f}){}", camera,
                  event.view_name.empty() ? "" : ", " + event.view_name, label, bearing,
                  std::array{"confirmed", "still seen", "no longer seen"}.at(index),
                  event.latest.score, event.history ? ", in old pictures and not sent" : "");
  const std::string id = event_id(camera, event);
  const std::string own =
      phase == Phase::kUpdate ? fmt::format("{}-update-{:.0f}", id, time * 1000) : id + '-' + kind;
  const Json about{{"id", id},
                   {"first_seen", utc_text(event.first_seen)},
                   {"started", utc_text(event.started)},
                   {"last_seen", utc_text(event.last_seen)},
                   {"label", label},
                   {"score", rounded(event.latest.score, 1e3)},
                   {"peak_score", rounded(event.peak_score, 1e3)},
                   {"xyxy", corners(event.latest.box)},
                   {"first_xyxy", corners(event.origin)},
                   {"width", event.size.width},
                   {"height", event.size.height},
                   {"view", event.view_name.empty() ? Json() : Json(event.view_name)},
                   {"bearing", event.bearing ? Json(rounded(*event.bearing, 100)) : Json()}};
  return with_json({own, kind, camera, id, summary, {}}, time, {{"event", about}});
}

Message opinion_message(const Message& start, const std::string& answer, const std::string& error) {
  const std::string summary = error.empty()
                                  ? fmt::format("{}: second opinion: {}", start.camera, answer)
                                  : fmt::format("{}: no second opinion: {}", start.camera, error);
  return with_json({start.event + "-opinion", "opinion", start.camera, start.event, summary, {}},
                   wall_seconds(),
                   {{"event", parse_json(start.json).at("event")},
                    {"opinion", error.empty() ? Json(answer) : Json()},
                    {"error", error.empty() ? Json() : Json(error)}});
}

Message test_message() {
  const double now = wall_seconds();
  const std::string summary = "A test of firesight's messages. It reports no fire.";
  return with_json({id_for({}, now) + "-test", "test", {}, {}, summary, {}}, now, Json::object());
}

Message health_message(const CameraStatus& status, bool blind) {
  // A folder's frames can give two in a millisecond, and ids must differ.
  static std::atomic<double> last = 0;
  const double wall = wall_seconds();
  const double now = last = std::abs(wall - last) < 1 ? std::max(wall, last + 0.002) : wall;
  const std::string kind = blind ? "blind" : "seeing";
  const std::string& state = camera_state_names().at(static_cast<size_t>(status.state));
  const std::string summary =
      blind ? fmt::format("{}: blind ({}): {}", status.name, state, status.cause)
            : fmt::format("{}: sees again", status.name);
  return with_json({id_for(status.name, now) + '-' + kind, kind, status.name, {}, summary, {}}, now,
                   {{"state", state}, {"cause", status.cause}});
}

std::string to_text(const std::string& camera, const Memory& memory) {
  Json json{{"events", Json::array()}, {"told_blind", memory.told_blind}};
  for (const Event& event : memory.events) {
    Json& each = json["events"].emplace_back(event);
    each["id"] = event_id(camera, event);
    if (event.bearing) each["bearing"] = *event.bearing;
  }
  if (memory.searched_until) json["searched_until"] = *memory.searched_until;
  if (!memory.position.empty()) json["position"] = memory.position;
  if (!memory.views.empty()) json["views"] = memory.views;
  return dump_json(json);
}

Memory to_memory(const std::string& text) {
  const Json json = parse_json(text);
  return with_json_errors([&] {
    Memory memory{
        {}, {}, json.at("told_blind"), json.value("position", ""), json.value("views", "")};
    for (const Json& each : json.at("events")) {
      Event& event = memory.events.emplace_back(each.get<Event>());
      if (each.contains("bearing")) event.bearing = each["bearing"].get<double>();
    }
    if (json.contains("searched_until"))
      memory.searched_until = json["searched_until"].get<double>();
    return memory;
  });
}

}  // namespace firesight
