#include "firesight/data/sequence.hpp"

#include <cctz/time_zone.h>

#include <chrono>
#include <regex>

#include "base/text.hpp"

namespace firesight {
namespace {

constexpr double kOldestSeconds = 90 * 60;

/// Of the digits of YYYYMMDDhhmmss.
std::optional<double> calendar_time(const std::string& digits) {
  const auto two = [&](size_t at) { return std::stoi(digits.substr(at, 2)); };
  const int year = 100 * two(0) + two(2);
  const auto date = std::chrono::year(year) / two(4) / two(6);
  if (!date.ok() || year < 1970 || year > 2099 || two(8) > 23 || two(10) > 59 || two(12) > 60)
    return {};
  const auto days = std::chrono::sys_days(date).time_since_epoch().count();
  return static_cast<double>(days) * 86400 + two(8) * 3600 + two(10) * 60 + two(12);
}

/// They may be seconds since 1970, YYMMDDhhmm or YYYYMMDDhh.
FrameName from_ten_digits(std::string camera, const std::string& digits) {
  const std::optional<double> minutes = calendar_time("20" + digits + "00");
  const std::optional<double> hours = calendar_time(digits + "0000");
  if (digits[0] == '1' || !(minutes || hours))
    return {std::move(camera), std::stod(digits), {}, false, minutes};
  return {std::move(camera), minutes ? *minutes : *hours, {}, true, minutes ? hours : std::nullopt};
}

std::string camera_key(const FrameName& name, const LabelledImage& image) {
  return fmt::format("{} {}x{}", name.camera, image.size.width, image.size.height);
}

}  // namespace

std::optional<FrameName> parse_frame_name(const std::string& file_name) {
  constexpr size_t kTail = 40;  // std::regex recurses over its input
  static const std::regex epoch(R"((^|\D)([12]\d{9})(?:_([+-]?\d{1,6})|(\d{3}))?$)");
  static const std::regex calendar(R"((^|\D)(\d{4})[-_]?(\d\d)[-_]?(\d\d)[T_ -]?(\d\d)[-_:;.]?)"
                                   R"((\d\d)(?:[-_:;.]?(\d\d))?(Z)?$)");
  const std::string name = std::filesystem::path(file_name).replace_extension().generic_string();
  const size_t cut = name.size() - std::min(name.size(), kTail);
  const std::string tail = name.substr(cut);
  std::smatch match;
  const auto camera = [&] { return name.substr(0, cut + match.position(2)); };
  if (std::regex_search(tail, match, epoch)) {
    const double seconds = std::stod(match[2]);
    if (match[3].matched) return FrameName{camera(), seconds, std::stod(match[3])};
    if (match[4].matched) return FrameName{camera(), seconds + std::stod(match[4]) / 1000};
    return from_ten_digits(camera(), match[2]);
  }
  if (!std::regex_search(tail, match, calendar)) return {};
  const std::optional<double> time =
      calendar_time(match.format("$2$3$4$5$6") + (match[7].matched ? match.str(7) : "00"));
  if (!time) return {};
  return FrameName{camera(), *time, {}, !match[8].matched};
}

double from_local_time(double time, const std::string& zone, double near) {
  cctz::time_zone rules;
  if (zone.empty() || !cctz::load_time_zone(zone, &rules)) {
    fail<UsageError>(R"(there is no time zone "{}"; name one as in "Europe/Madrid")",
                     printable(zone, 60));
  }
  const auto moments = rules.lookup(cctz::civil_second(1970) + std::llround(time));
  const auto early = static_cast<double>(moments.pre.time_since_epoch().count());
  const auto late = static_cast<double>(moments.post.time_since_epoch().count());
  return std::abs(late - near) < std::abs(early - near) ? late : early;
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
