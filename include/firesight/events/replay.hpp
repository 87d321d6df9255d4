/// The watcher's logic over stored observations: how early it alerts, and how often falsely.
/// `record` (firesight/pipeline/cameras.hpp) makes a recording from pictures or video.
/// These functions keep no state, so threads may call them at once and share their arguments.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "firesight/confirmation.hpp"
#include "firesight/data/dataset.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Recordings keep boxes down to this score, so thresholds from 0.1 on can be tried on them.
inline constexpr float kRecordedScore = 0.04F;

struct Recording {
  std::string name;
  float threshold = 0.5F;          ///< The detector's own.
  std::optional<double> ignition;  ///< Seconds since 1970. Unset: there was no fire.
  std::vector<Observation> observations;
  std::vector<std::string> errors{};  ///< Frames that could not be read.
};

/// Throws UsageError if an earlier file has to be spared (output.hpp), and Error if it cannot
/// write.
FIRESIGHT_API void save_recordings(const std::filesystem::path& path,
                                   const std::vector<Recording>& recordings);
/// Throws Error, naming the file, if it is unreadable, damaged or from a newer firesight.
FIRESIGHT_API std::vector<Recording> load_recordings(const std::filesystem::path& path);

struct ReplayedFire {
  std::string name;
  bool burns = false;                      ///< Whether it has an ignition.
  std::optional<double> minutes_to_alert;  ///< Unset for a miss.
  /// Whether that alert overlaps the labelled plume. Without labels it may be of anything.
  bool confirmed = false;
  int64_t false_alerts = 0;           ///< Before ignition.
  int64_t other_alerts = 0;           ///< After it: off the plume, or a second one for it.
  double quiet_seconds = 0;           ///< What the searched frames before ignition stand for.
  double alarm_seconds = 0;           ///< The part of that in which an event was open.
  std::vector<Event> events{};        ///< As each was at its start.
  std::vector<std::string> errors{};  ///< Those of its recording.
};

/// Where `plumes` has boxes on frames of the recording, told by the times in their names, an alert
/// counts only if it overlaps the box that is nearest in time. Without any, the first alert that
/// rests on frames since ignition is given as unconfirmed. Throws UsageError for an option out of
/// range, such as a threshold below 0.1.
FIRESIGHT_API ReplayedFire replay(const Recording& recording, const ConfirmOptions& options = {},
                                  const Dataset* plumes = nullptr);

struct ReplaySummary {
  int64_t fires = 0;
  int64_t found = 0;        ///< Those with an alert on the labelled plume.
  int64_t unconfirmed = 0;  ///< Those with an alert, but no labels to check it against.
  int64_t false_alerts = 0, other_alerts = 0;
  /// Of those found, or where none is, of the unconfirmed. NaN without either.
  double median_minutes = 0, mean_minutes = 0;
  double quiet_days = 0;
  double false_per_day = 0;  ///< For one camera. NaN without quiet time.
  /// The rate that would give so few only one time in twenty (Poisson).
  double false_per_day_at_most = 0;
  /// The share of the quiet time with an open event. One endless event is only one alert.
  double alarm_share = 0;
};

FIRESIGHT_API ReplaySummary summarise_replays(const std::vector<ReplayedFire>& fires);

struct Replay {
  std::vector<ReplayedFire> sequences;
  ReplaySummary summary;
  float threshold = 0;  ///< That of the options, or else the first recording's own.
  std::optional<double>
      minutes_to_alert{};  ///< The summary's median. Unset if no fire has an alert.
};

/// Each recording through `replay`, and their summary. Throws UsageError if there are none.
FIRESIGHT_API Replay replay_all(const std::vector<Recording>& recordings,
                                const ConfirmOptions& options = {},
                                const Dataset* plumes = nullptr);

/// 0.10, 0.15, ... 0.90.
FIRESIGHT_API std::vector<double> default_sweep();

struct SweepPoint {
  double threshold = 0;
  ReplaySummary summary;
};

/// What `replay_all` gives at each threshold, in place of that of the options. Throws as it does.
FIRESIGHT_API std::vector<SweepPoint> sweep_replays(
    const std::vector<Recording>& recordings, ConfirmOptions options = {},
    const Dataset* plumes = nullptr, const std::vector<double>& thresholds = default_sweep());

}  // namespace firesight
