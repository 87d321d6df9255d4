/// A benchmark cell's cell.json: what the cell was made from, and its figures once it has them.
#pragma once

#include "base/json.hpp"
#include "firesight/nn/benchmark.hpp"

namespace firesight {

/// All that decides a grid's figures, with each input by its content, so that a run may move.
class GridPlan {
 public:
  /// The options must outlive the plan.
  GridPlan(const Dataset& data, const Dataset& truth, const BenchmarkOptions& options,
           const ProgressCallback& progress);

  [[nodiscard]] const Json& json() const { return plan_; }
  /// A plan of version 1 in today's form. It knew its inputs by name, so where the names agree they
  /// are taken to have today's content.
  [[nodiscard]] Json upgraded(const Json& old) const;

 private:
  const TrainOptions& training_;
  Json plan_, names_;
};

class CellFile {
 public:
  /// Reads the file in `folder`, if there is one. Throws UsageError if it has another plan.
  CellFile(const std::filesystem::path& folder, const GridPlan& plan);

  /// Gives false, and leaves the cell alone, if it has not been scored yet.
  bool read_figures(BenchmarkCell& cell) const;
  void write();
  void write_figures(const BenchmarkCell& cell);

  std::optional<double> epochs;  ///< What the grid's minutes came to.

 private:
  template <class Work>
  auto reading(const Work& work) const;

  std::filesystem::path path_;
  nlohmann::ordered_json state_;  ///< The metrics keep their order.
};

}  // namespace firesight
