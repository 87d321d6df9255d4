/// How long after ignition fires are found.
///
/// `summarise_times` throws UsageError for no fires or a time out of range, and `load_times` Error
/// for a file that it cannot read. Any thread may call these functions.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

struct FireTime {
  std::string name;
  std::optional<double> minutes;          ///< Unset for a fire that was missed.
  std::optional<int64_t> false_alarms{};  ///< Before its ignition. Unset where nobody counted.
};

/// Shares have every fire in their denominator, so a miss counts against them. The mean, deviation
/// and median leave misses out, unless each is charged `miss_minutes`. NaN marks what is undefined.
struct TimeSummary {
  int64_t fires = 0, found = 0;
  double mean = 0, deviation = 0, median = 0;  ///< Minutes. The deviation divides by n - 1.
  std::pair<double, double> mean_interval;     ///< 95%, over resamplings of the fires.
  double within_3 = 0, within_5 = 0;           ///< Shares found in at most so many minutes.
  std::vector<std::pair<double, double>> cdf;  ///< Minutes, and the share found by then.
  std::optional<int64_t> false_alarms;         ///< In all. Unset unless known for every fire.
};

FIRESIGHT_API TimeSummary summarise_times(const std::vector<FireTime>& fires,
                                          std::optional<double> miss_minutes = {});

/// One column of a CSV file with a row for each fire. "ND" is a miss, and a blank a fire on which
/// the model was not run. A column "COLUMN_false_alarms" or "false_alarms" gives those.
/// A row that sums up the others, such as "Average", is no fire.
FIRESIGHT_API std::vector<FireTime> load_times(const std::filesystem::path& path,
                                               const std::string& column);

/// The pictures under the folder of one fire, whose names end as FIgLib's do. Throws Error where
/// one does not, where none is from ignition on, or where they are of several fires or cameras.
FIRESIGHT_API std::vector<std::filesystem::path> fire_frames(const std::filesystem::path& folder);

}  // namespace firesight
