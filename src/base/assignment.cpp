#include "firesight/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"

namespace firesight {
namespace {

constexpr int kNobody = -1;

/// Each task's worker, where there are no more workers than tasks. Prices keep every reduced cost
/// at zero or above, so the cheapest way to fit in one more worker is a shortest path.
template <class Cost>
std::vector<int> employ(int workers, int tasks, const Cost& cost) {
  std::vector<double> wage(workers);
  std::vector<double> price(tasks);
  std::vector<int> holder(tasks, kNobody);
  for (int newcomer = 0; newcomer < workers; ++newcomer) {
    std::vector<double> distance(tasks, std::numeric_limits<double>::infinity());
    std::vector<int> before(tasks, kNobody);
    std::vector<char> settled(tasks);
    int task = kNobody;
    double reached = 0;
    for (int worker = newcomer; worker != kNobody; worker = holder[task]) {
      int nearest = kNobody;
      for (int t = 0; t < tasks; ++t) {
        if (settled[t] != 0) continue;
        const double length = reached + cost(worker, t) - wage[worker] - price[t];
        if (length < distance[t]) std::tie(distance[t], before[t]) = std::pair{length, task};
        if (nearest == kNobody || distance[t] < distance[nearest]) nearest = t;
      }
      task = nearest;
      settled[task] = 1;
      reached = distance[task];
    }
    wage[newcomer] += reached;
    for (int t = 0; t < tasks; ++t) {
      if (settled[t] == 0 || t == task) continue;
      wage[holder[t]] += reached - distance[t];
      price[t] -= reached - distance[t];
    }
    for (; task != kNobody; task = before[task]) {
      holder[task] = before[task] == kNobody ? newcomer : holder[before[task]];
    }
  }
  return holder;
}

}  // namespace

std::vector<std::pair<int, int>> assign(std::span<const double> costs, int rows, int columns) {
  if (rows < 0 || columns < 0 || std::ssize(costs) != int64_t{rows} * columns) {
    fail<UsageError>("{} costs do not fill {} rows of {}", costs.size(), rows, columns);
  }
  if (!std::ranges::all_of(costs, [](double cost) { return std::isfinite(cost); })) {
    fail<UsageError>("every cost must be finite");
  }
  const bool wide = rows <= columns;
  const auto cell = [&](int worker, int task) {
    return wide ? std::pair{worker, task} : std::pair{task, worker};
  };
  const std::vector<int> holder =
      employ(std::min(rows, columns), std::max(rows, columns), [&](int worker, int task) {
        const auto [row, column] = cell(worker, task);
        return costs[int64_t{row} * columns + column];
      });
  std::vector<std::pair<int, int>> pairs;
  for (int task = 0; task < std::ssize(holder); ++task) {
    if (holder[task] != kNobody) pairs.push_back(cell(holder[task], task));
  }
  std::ranges::sort(pairs);
  return pairs;
}

}  // namespace firesight
