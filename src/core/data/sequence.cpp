#include "firesight/sequence.hpp"

#include <fmt/format.h>

#include <chrono>
#include <regex>

namespace firesight {
namespace {

constexpr double kOldestSeconds = 90 * 60;

std::optional<double> calendar_time(const std::smatch& match) {
  const auto number = [&](int group) { return std::stoi(match[group]); };
  const auto date = std::chrono::year(number(2)) / number(3) / number(4);
  if (!date.ok() || number(5) > 23 || number(6) > 59 || number(7) > 60) return {};
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return static_cast<double>(days) * 86400 + number(5) * 3600 + number(6) * 60 + number(7);
}

std::string camera_key(const FrameName& name, const LabelledImage& image) {
  return fmt::format("{} {}x{}", name.camera, image.size.width, image.size.height);
}

}  // namespace

std::optional<FrameName> parse_frame_name(const std::string& file_name) {
  constexpr size_t kTail = 40;  // std::regex recurses over its input
  static const std::regex epoch(R"((^|\D)([12]\d{9})(?:_([+-]?\d{1,6}))?$)");
  static const std::regex calendar(
      R"((^|\D)(\d{4})[-_]?(\d\d)[-_]?(\d\d)[T_ -]?(\d\d)[-_:;.]?(\d\d)[-_:;.]?(\d\d)Z?$)");
  const std::string name = std::filesystem::path(file_name).replace_extension().generic_string();
  const size_t cut = name.size() - std::min(name.size(), kTail);
  const std::string tail = name.substr(cut);
  std::smatch match;
  const auto camera = [&] { return name.substr(0, cut + match.position(2)); };
  if (std::regex_search(tail, match, epoch)) {
    FrameName result{camera(), std::stod(match[2])};
    if (match[3].matched) result.seconds_from_ignition = std::stod(match[3]);
    return result;
  }
  if (!std::regex_search(tail, match, calendar)) return {};
  const std::optional<double> time = calendar_time(match);
  return time ? std::optional(FrameName{camera(), *time}) : std::nullopt;
}

EarlierFrames::EarlierFrames(const std::vector<Dataset>& sets) {
  for (const Dataset& data : sets) {
    for (const LabelledImage& image : data.images) {
      if (const auto name = parse_frame_name(image.file_name); name && image.parts.empty()) {
        cameras_[camera_key(*name, image)].push_back({{&data, &image}, name->time});
      }
    }
  }
  for (auto& [camera, frames] : cameras_) std::ranges::stable_sort(frames, {}, &Frame::time);
}

std::span<const EarlierFrames::Frame> EarlierFrames::before(const LabelledImage& image) const {
  const auto name = parse_frame_name(image.file_name);
  const auto camera = name ? cameras_.find(camera_key(*name, image)) : cameras_.end();
  if (camera == cameras_.end()) return {};
  const auto from = [&](double time) {
    return std::ranges::lower_bound(camera->second, time, {}, &Frame::time);
  };
  return {from(name->time - kOldestSeconds), from(name->time)};
}

std::optional<ImageInSet> EarlierFrames::reference_for(const LabelledImage& image) const {
  const std::span frames = before(image);
  if (frames.empty()) return {};
  const double wanted = parse_frame_name(image.file_name)->time - kReferenceSeconds;
  return std::ranges::min(frames, {}, [&](const Frame& f) { return std::abs(f.time - wanted); });
}

}  // namespace firesight
