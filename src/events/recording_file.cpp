// Recordings to and from JSON. docs/replay.md describes the format.
#include "base/json.hpp"
#include "firesight/base/file.hpp"
#include "firesight/events/replay.hpp"

namespace firesight {
namespace {

constexpr int kFormatVersion = 2;  // version 1 has no views

Json to_row(const Observation& observation) {
  Json boxes = Json::array();
  for (const auto& [box, score, label] : observation.detections) {
    boxes.push_back({box.x1, box.y1, box.x2, box.y2, score, label});
  }
  return {{"time", observation.time},
          {"width", observation.size.width},
          {"height", observation.size.height},
          {"sight", visibility_names()[static_cast<size_t>(observation.visibility)]},
          {"moved", observation.moved},
          {"view", observation.view},
          {"view_name", observation.view_name},
          {"home", observation.home},
          {"boxes", boxes}};
}

Observation from_row(const Json& row) {
  const std::vector<std::string>& names = visibility_names();
  const auto visibility = std::ranges::find(names, row.at("sight").get<std::string>());
  if (visibility == names.end()) fail("a frame has an unknown sight");
  check_image_size(row.at("width"), row.at("height"));
  Observation observation{row.at("time"),
                          {row.at("width"), row.at("height")},
                          static_cast<Visibility>(visibility - names.begin()),
                          row.at("moved"),
                          {},
                          row.value("view", 0),
                          row.value("view_name", ""),
                          row.value("home", true)};
  for (const Json& box : row.at("boxes")) {
    observation.detections.push_back(
        {{box.at(0), box.at(1), box.at(2), box.at(3)}, box.at(4), box.at(5)});
  }
  return observation;
}

}  // namespace

void save_recordings(const std::filesystem::path& path, const std::vector<Recording>& recordings) {
  Json all = Json::array();
  for (const Recording& recording : recordings) {
    Json frames = Json::array();
    std::ranges::transform(recording.observations, std::back_inserter(frames), to_row);
    all.push_back({{"name", recording.name},
                   {"threshold", recording.threshold},
                   {"ignition", recording.ignition ? Json(*recording.ignition) : Json()},
                   {"errors", recording.errors},
                   {"frames", std::move(frames)}});
  }
  write_file(path,
             dump_json(Json{{"version", kFormatVersion}, {"recordings", std::move(all)}}) + '\n');
}

std::vector<Recording> load_recordings(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxJsonBytes);
  return naming(path.string(), [&] {
    const Json file = parse_json(text);
    if (!file.contains("recordings")) fail("it is not a file that replay saved");
    return with_json_errors([&] {
      if (file.at("version").get<int>() > kFormatVersion)
        fail("it is from a newer firesight; upgrade to open it");
      std::vector<Recording> recordings;
      for (const Json& each : file.at("recordings")) {
        Recording& recording = recordings.emplace_back(
            Recording{each.at("name"), each.at("threshold"), {}, {}, each.at("errors")});
        if (!each.at("ignition").is_null()) recording.ignition = each.at("ignition").get<double>();
        for (const Json& row : each.at("frames")) recording.observations.push_back(from_row(row));
      }
      return recordings;
    });
  });
}

}  // namespace firesight
