#include "firesight/detection_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "base/random.hpp"
#include "base/text.hpp"
#include "data/readers.hpp"
#include "data/table.hpp"
#include "firesight/data/sequence.hpp"

namespace firesight {
namespace {

std::pair<double, double> mean_interval(const std::vector<double>& times) {
  constexpr size_t kRounds = 1000;
  if (times.size() < 2) return {std::nan(""), std::nan("")};
  Random random(0);
  std::vector<double> means(kRounds);
  for (double& mean : means) {
    for (size_t i = 0; i < times.size(); ++i)
      mean += random.pick(times) / static_cast<double>(times.size());
  }
  std::ranges::sort(means);
  return {means[kRounds / 40], means[kRounds - 1 - kRounds / 40]};
}

/// Whether a cell reads like "Average", "Std. dev." or "Mean of all 95 fires".
bool names_a_summary(const std::string& cell) {
  static const std::set<std::string> figures{
      "average", "averages",   "avg",     "mean",    "median",  "sum",       "total",
      "totals",  "subtotal",   "overall", "count",   "min",     "minimum",   "max",
      "maximum", "sd",         "std",     "stdev",   "stddev",  "deviation", "variance",
      "summary", "mittelwert", "summe",   "moyenne", "promedio"};
  static const std::set<std::string> fillers{"all",   "of",     "grand", "standard", "dev",
                                             "fires", "videos", "time",  "minutes",  "detection",
                                             "to",    "in",     "n"};
  std::string text = lower(cell);
  std::ranges::replace_if(text, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  std::istringstream words(text);
  bool figure = false;
  for (std::string word; words >> word;) {
    if (!figures.contains(word) && !fillers.contains(word)) return false;
    figure |= figures.contains(word);
  }
  return figure;
}

}  // namespace

TimeSummary summarise_times(const std::vector<FireTime>& fires,
                            std::optional<double> miss_minutes) {
  if (fires.empty()) fail<UsageError>("there are no fires to sum up");
  if (miss_minutes) check_range("miss_minutes", *miss_minutes, 0, 1e9);
  TimeSummary summary;
  summary.false_alarms = 0;
  std::vector<double> times;
  for (const FireTime& fire : fires) {
    if (fire.minutes) check_range("a time", times.emplace_back(*fire.minutes), 0, 1e9);
    if (!fire.false_alarms) summary.false_alarms.reset();
    if (summary.false_alarms) *summary.false_alarms += *fire.false_alarms;
  }
  summary.fires = std::ssize(fires);
  summary.found = std::ssize(times);
  std::ranges::sort(times);
  const auto share_by = [&](double minutes) {
    return static_cast<double>(std::ranges::upper_bound(times, minutes) - times.begin()) /
           static_cast<double>(fires.size());
  };
  summary.within_3 = share_by(3);
  summary.within_5 = share_by(5);
  for (const double time : times) {
    if (summary.cdf.empty() || summary.cdf.back().first < time)
      summary.cdf.emplace_back(time, share_by(time));
  }

  if (miss_minutes) times.resize(fires.size(), *miss_minutes);
  std::ranges::sort(times);
  const auto count = static_cast<double>(times.size());
  summary.mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
  double squares = 0;
  for (const double time : times) squares += (time - summary.mean) * (time - summary.mean);
  summary.deviation = count > 1 ? std::sqrt(squares / (count - 1)) : std::nan("");
  summary.mean_interval = mean_interval(times);
  summary.median = times.empty()
                       ? std::nan("")
                       : std::midpoint(times[(times.size() - 1) / 2], times[times.size() / 2]);
  return summary;
}

std::vector<FireTime> load_times(const std::filesystem::path& path, const std::string& column) {
  std::optional<int> minutes;
  std::optional<int> name;
  std::optional<int> alarms;
  const auto is_header = [&](const std::vector<std::string>& header) {
    minutes = find_column(header, {column});
    name = find_column(header, {"video", "sequence", "fire", "name"});
    alarms = find_column(header, {column + "_false_alarms", "false_alarms"});
    return minutes.has_value();
  };
  std::vector<FireTime> fires;
  read_table(path, is_header, fmt::format("the column \"{}\"", column), [&](const Row& row) {
    const std::string cell = lower(row.cells[*minutes]);
    if (cell.empty() || names_a_summary(row.cells[0]) ||
        (name && names_a_summary(row.cells[*name])))
      return;
    if (name) check_utf8(row.cells[*name], "the name");
    if (name && row.cells[*name].empty() && !fires.empty() && !fires.back().name.empty())
      fail("it names no fire; name it, or delete it if it sums up the others");
    const auto at_least_zero = [&](int at) {
      const double value = row.number(at);
      if (value < 0 || value > 1e9) fail("{} cannot be {}", (*row.header)[at], value);
      return value;
    };
    FireTime& fire = fires.emplace_back(FireTime{name ? row.cells[*name] : "", {}});
    if (cell != "nd") fire.minutes = at_least_zero(*minutes);
    if (alarms && !row.cells[*alarms].empty())
      fire.false_alarms = std::llround(at_least_zero(*alarms));
  });
  if (fires.empty()) fail("{}: the column \"{}\" is empty", path.string(), column);
  return fires;
}

std::vector<std::filesystem::path> fire_frames(const std::filesystem::path& folder) {
  constexpr double kSlackSeconds = 1800;
  std::vector<std::filesystem::path> frames = list_files(folder);
  std::erase_if(frames, std::not_fn(has_picture_name));
  std::set<std::string> cameras;
  std::set<double> times;
  std::set<double> offsets;
  for (const std::filesystem::path& path : frames) {
    const std::optional<FrameName> name = parse_frame_name(path.lexically_relative(folder));
    if (!name || !name->seconds_from_ignition) {
      fail(
          "{}: its name must end in its time and the seconds from ignition, as in "
          "1465065600_+00060.jpg",
          path.string());
    }
    cameras.insert(name->camera);
    times.insert(name->time);
    offsets.insert(*name->seconds_from_ignition);
  }
  if (offsets.empty() || *offsets.rbegin() < 0)
    fail("{}: it has no frame from ignition on", folder.string());
  const auto span = [](const std::set<double>& values) {
    return *values.rbegin() - *values.begin();
  };
  if (cameras.size() > 1 || times.size() > offsets.size() ||
      span(times) > span(offsets) + kSlackSeconds) {
    fail<UsageError>("{}: it holds several sequences; name a folder for each, as in {}",
                     folder.string(), (folder / "*/").string());
  }
  return frames;
}

}  // namespace firesight
