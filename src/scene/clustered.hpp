/// Statistics of questions that come in clusters, one for each image. Only sums are kept.
#pragma once

#include "firesight/report.hpp"

namespace firesight::scene {

/// The mean of values, with the variance of a ratio over whole clusters.
class ClusteredMean {
 public:
  void add(double value) {
    open_sum_ += value;
    ++open_count_;
  }
  /// Ends a cluster, and gives its mean. One without values does not count, and gives NaN.
  double close();

  [[nodiscard]] int64_t count() const { return static_cast<int64_t>(count_); }
  [[nodiscard]] int64_t clusters() const { return static_cast<int64_t>(clusters_); }
  /// For values from 0 to 1: Wilson's 95% interval on the effective count.
  [[nodiscard]] Estimate share() const;
  /// For values from -1 to 1: Student's 95% interval.
  [[nodiscard]] Estimate difference() const;

 private:
  [[nodiscard]] double variance() const;

  double open_sum_ = 0, open_count_ = 0;
  double clusters_ = 0, sum_ = 0, count_ = 0, sum_squares_ = 0, count_squares_ = 0, products_ = 0;
};

class Correlation {
 public:
  void add(double x, double y);
  /// Pearson's r. NaN under three pairs, or where one side never varies.
  [[nodiscard]] double value() const;

 private:
  double count_ = 0, mean_x_ = 0, mean_y_ = 0, xx_ = 0, yy_ = 0, xy_ = 0;
};

}  // namespace firesight::scene
