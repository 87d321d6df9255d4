#include "firesight/replay.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "firesight/detection_times.hpp"
#include "firesight/sequence.hpp"

namespace firesight {
namespace {

/// The labelled frames of one recording, by time. Two cameras may film the same second, so where
/// some bear the recording's name, only those count.
std::map<double, const LabelledImage*> labelled_frames(const Recording& recording,
                                                       const Dataset& plumes) {
  std::set<double> times;
  for (const Sighting& sighting : recording.sightings) times.insert(sighting.time);
  std::map<double, const LabelledImage*> named;
  std::map<double, const LabelledImage*> unnamed;
  for (const LabelledImage& image : plumes.images) {
    const auto name = parse_frame_name(image.file_name);
    if (!name || image.annotations.empty()) continue;
    if (name->camera.find(recording.name) != std::string::npos) named[name->time] = &image;
    if (times.contains(name->time)) unnamed[name->time] = &image;
  }
  return named.empty() ? unnamed : named;
}

bool on_plume(const Event& event, const std::map<double, const LabelledImage*>& frames) {
  if (frames.empty()) return true;
  const LabelledImage& image = *std::ranges::min_element(frames, {}, [&](const auto& frame) {
                                  return std::abs(frame.first - event.started);
                                })->second;
  const Box box =
      rescale(event.latest.box, event.size, image.size == Size{} ? event.size : image.size);
  return std::ranges::any_of(image.annotations, [&](const Annotation& label) {
    return intersection(label.box.corners(), box).area() > 0;
  });
}

/// The mean at which `count` or fewer have a chance of 5%.
double poisson_limit(int64_t count) {
  const auto k = static_cast<double>(count);
  double low = k;
  double high = 2 * k + 10;
  while (high - low > 1e-6 * high) {
    const double mean = (low + high) / 2;
    double chance = 0;
    double log_term = -mean;
    for (int64_t i = 0; i <= count; ++i) {
      chance += std::exp(log_term);
      log_term += std::log(mean / static_cast<double>(i + 1));
    }
    (chance > 0.05 ? low : high) = mean;
  }
  return high;
}

}  // namespace

ReplayedFire replay(const Recording& recording, const ConfirmOptions& options,
                    const Dataset* plumes) {
  if (options.threshold) check_range("a replay's threshold", *options.threshold, 0.1, 1);
  ReplayedFire fire{recording.name, recording.ignition.has_value(), {}};
  const double ignition = recording.ignition.value_or(HUGE_VAL);
  std::map<double, const LabelledImage*> frames;
  if (plumes != nullptr) frames = labelled_frames(recording, *plumes);
  Confirmer confirmer(options, recording.threshold);
  double last = HUGE_VAL;
  for (const Sighting& sighting : recording.sightings) {
    const double gap = std::min(sighting.time, ignition) - last;
    if (gap > 0 && gap <= kLongestGap && sighting.sight != Sight::kRepeat)
      fire.quiet_seconds += gap;
    last = sighting.time;
    for (const auto& [phase, event] : confirmer.add(sighting)) {
      if (phase != Phase::kStart) continue;
      fire.events.push_back(event);
      if (event.started < ignition) {
        ++fire.false_alerts;
      } else if (!fire.minutes_to_alert && on_plume(event, frames)) {
        fire.minutes_to_alert = (event.started - ignition) / 60;
      } else {
        ++fire.other_alerts;
      }
    }
  }
  return fire;
}

ReplaySummary summarise_replays(const std::vector<ReplayedFire>& fires) {
  ReplaySummary summary;
  std::vector<FireTime> times;
  for (const ReplayedFire& fire : fires) {
    if (fire.burns) times.push_back({fire.name, fire.minutes_to_alert});
    summary.false_alerts += fire.false_alerts;
    summary.other_alerts += fire.other_alerts;
    summary.quiet_days += fire.quiet_seconds / 86400;
  }
  summary.median_minutes = summary.mean_minutes = NAN;
  if (!times.empty()) {
    const TimeSummary all = summarise_times(times);
    summary.fires = all.fires;
    summary.found = all.found;
    summary.median_minutes = all.median;
    summary.mean_minutes = all.mean;
  }
  const double days = summary.quiet_days > 0 ? summary.quiet_days : NAN;
  summary.false_per_day = static_cast<double>(summary.false_alerts) / days;
  summary.false_per_day_at_most = poisson_limit(summary.false_alerts) / days;
  return summary;
}

}  // namespace firesight
