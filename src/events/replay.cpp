#include "firesight/events/replay.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "firesight/data/sequence.hpp"
#include "firesight/detection_times.hpp"

namespace firesight {
namespace {

/// The labelled frames of one recording, by time. Two cameras may film the same second, so where
/// some bear the recording's name, only those count.
std::map<double, const LabelledImage*> labelled_frames(const Recording& recording,
                                                       const Dataset& plumes) {
  std::set<double> times;
  for (const Observation& observation : recording.observations) times.insert(observation.time);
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
  const LabelledImage& image = *std::ranges::min_element(frames, {}, [&](const auto& frame) {
                                  return std::abs(frame.first - event.started);
                                })->second;
  const Box box =
      rescale(event.latest.box, event.size, image.size == Size{} ? event.size : image.size);
  return std::ranges::any_of(image.annotations, [&](const Annotation& label) {
    return intersection(label.box.corners(), box).area() > 0;
  });
}

/// The seconds that each frame stands for: those since the last one, or after a break the usual.
std::vector<double> watched_seconds(const std::vector<Observation>& observations) {
  std::vector<double> gaps(observations.size());
  for (size_t i = 1; i < gaps.size(); ++i)
    gaps[i] = std::max(0.0, observations[i].time - observations[i - 1].time);
  std::vector<double> steps;
  std::ranges::copy_if(gaps, std::back_inserter(steps), [](double gap) { return gap > 0; });
  if (steps.empty()) return gaps;
  const auto usual = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, usual);
  std::ranges::replace_if(
      gaps, [&](double gap) { return gap > std::max(kLongestGap, 3 * *usual); }, *usual);
  return gaps;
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
  fire.errors = recording.errors;
  const double ignition = recording.ignition.value_or(HUGE_VAL);
  std::map<double, const LabelledImage*> frames;
  if (plumes != nullptr) frames = labelled_frames(recording, *plumes);
  Confirmer confirmer(options, recording.threshold);
  const std::vector<double> watched = watched_seconds(recording.observations);
  int frames_burning = 0;
  for (size_t i = 0; i < watched.size(); ++i) {
    const Observation& observation = recording.observations[i];
    frames_burning += observation.time >= ignition ? 1 : 0;
    if (observation.visibility != Visibility::kRepeat) {
      const double quiet = std::max(0.0, watched[i] - std::max(0.0, observation.time - ignition));
      fire.quiet_seconds += quiet;
      if (!confirmer.open_events().empty()) fire.alarm_seconds += quiet;
    }
    for (const auto& [phase, event] : confirmer.add(observation)) {
      if (phase != Phase::kStart) continue;
      fire.events.push_back(event);
      // An alert takes two frames, so one that comes sooner rests on something older than the fire.
      const bool is_fire = frames.empty() ? frames_burning >= 2 : on_plume(event, frames);
      if (event.started < ignition) {
        ++fire.false_alerts;
      } else if (!fire.minutes_to_alert && is_fire) {
        fire.minutes_to_alert = (event.started - ignition) / 60;
        fire.confirmed = !frames.empty();
      } else {
        ++fire.other_alerts;
      }
    }
  }
  return fire;
}

ReplaySummary summarise_replays(const std::vector<ReplayedFire>& fires) {
  ReplaySummary summary;
  std::vector<FireTime> found;
  std::vector<FireTime> unconfirmed;
  double alarm_days = 0;
  for (const ReplayedFire& fire : fires) {
    summary.fires += fire.burns ? 1 : 0;
    if (fire.minutes_to_alert)
      (fire.confirmed ? found : unconfirmed).push_back({fire.name, fire.minutes_to_alert});
    summary.false_alerts += fire.false_alerts;
    summary.other_alerts += fire.other_alerts;
    summary.quiet_days += fire.quiet_seconds / 86400;
    alarm_days += fire.alarm_seconds / 86400;
  }
  summary.found = std::ssize(found);
  summary.unconfirmed = std::ssize(unconfirmed);
  summary.median_minutes = summary.mean_minutes = NAN;
  if (const auto& times = found.empty() ? unconfirmed : found; !times.empty()) {
    const TimeSummary all = summarise_times(times);
    summary.median_minutes = all.median;
    summary.mean_minutes = all.mean;
  }
  const double days = summary.quiet_days > 0 ? summary.quiet_days : NAN;
  summary.false_per_day = static_cast<double>(summary.false_alerts) / days;
  summary.false_per_day_at_most = poisson_limit(summary.false_alerts) / days;
  summary.alarm_share = alarm_days / days;
  return summary;
}

Replay replay_all(const std::vector<Recording>& recordings, const ConfirmOptions& options,
                  const Dataset* plumes) {
  if (recordings.empty()) fail<UsageError>("there is no sequence to replay");
  Replay all{{}, {}, options.threshold.value_or(recordings.front().threshold)};
  for (const Recording& each : recordings) all.sequences.push_back(replay(each, options, plumes));
  all.summary = summarise_replays(all.sequences);
  if (!std::isnan(all.summary.median_minutes)) all.minutes_to_alert = all.summary.median_minutes;
  return all;
}

std::vector<double> default_sweep() {
  std::vector<double> thresholds;
  for (int twentieths = 2; twentieths <= 18; ++twentieths) thresholds.push_back(twentieths / 20.0);
  return thresholds;
}

std::vector<SweepPoint> sweep_replays(const std::vector<Recording>& recordings,
                                      ConfirmOptions options, const Dataset* plumes,
                                      const std::vector<double>& thresholds) {
  std::vector<SweepPoint> points;
  for (const double threshold : thresholds) {
    options.threshold = static_cast<float>(threshold);
    points.push_back({threshold, replay_all(recordings, options, plumes).summary});
  }
  return points;
}

}  // namespace firesight
