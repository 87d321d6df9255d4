/// The assignment problem, which DETR solves to pair its queries with the true boxes.
///
/// Throws UsageError for costs that do not fill the matrix or are not finite. Any thread may call
/// it.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

/// The (row, column) pairs of least total cost, by row, as SciPy's `linear_sum_assignment` gives
/// them. There are min(rows, columns), and none share a row or a column. `costs` is row-major and
/// finite. The Hungarian method with shortest augmenting paths: O(min^2 * max).
FIRESIGHT_API std::vector<std::pair<int, int>> assign(std::span<const double> costs, int rows,
                                                      int columns);

}  // namespace firesight
