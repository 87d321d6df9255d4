#include "firesight/assignment.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/random.hpp"
#include "firesight/base/error.hpp"

using namespace firesight;

TEST_CASE("an assignment is the cheapest in all, and not the greedy one") {
  using Pairs = std::vector<std::pair<int, int>>;
  // The example in SciPy's manual of linear_sum_assignment.
  CHECK(assign(std::vector<double>{4, 1, 3, 2, 0, 5, 3, 2, 2}, 3, 3) ==
        Pairs{{0, 1}, {1, 0}, {2, 2}});
  CHECK(assign({}, 0, 4).empty());
  CHECK_THROWS_AS(assign(std::vector<double>{1, 2, 3}, 2, 2), UsageError);
  CHECK_THROWS_AS(assign(std::vector{HUGE_VAL}, 1, 1), UsageError);
}

TEST_CASE("no permutation costs less than the assignment, whatever the shape") {
  Random random(4);
  for (int round = 0; round < 60; ++round) {
    const int rows = 1 + random.below(5);
    const int columns = 1 + random.below(5);
    std::vector<double> costs(static_cast<size_t>(rows) * columns);
    for (double& cost : costs) cost = random.below(19) - 9;

    std::vector<int> order(std::max(rows, columns));
    std::iota(order.begin(), order.end(), 0);
    double least = HUGE_VAL;
    do {
      double sum = 0;
      for (int row = 0; row < rows; ++row)
        sum += order[row] < columns ? costs[row * columns + order[row]] : 0;
      least = std::min(least, sum);
    } while (std::ranges::next_permutation(order).found);

    double sum = 0;
    std::set<int> used_rows, used_columns;
    for (const auto& [row, column] : assign(costs, rows, columns)) {
      sum += costs.at(row * columns + column);
      used_rows.insert(row);
      used_columns.insert(column);
    }
    CHECK(sum == least);
    CHECK(std::ssize(used_rows) == std::min(rows, columns));
    CHECK(used_columns.size() == used_rows.size());
  }
}
