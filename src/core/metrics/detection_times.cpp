#include "firesight/detection_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/data/table.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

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
    if (cell.empty()) return;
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

}  // namespace firesight
