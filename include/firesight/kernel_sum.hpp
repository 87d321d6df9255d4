/// A weighted sum of Gaussian bumps against a threshold: the decision of every RBF machine.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

/// Points that somebody else owns, one after another. An Eigen row-major matrix `m` is
/// `{m.data(), m.rows(), m.cols()}`.
template <class Number>
struct Points {
  const Number* data = nullptr;
  int64_t count = 0, dimensions = 0;
};

/// decision(x) = T - sum over i of alpha_i exp(-gamma |x - v_i|^2).
///
/// Immutable, so threads may share one. Copies are cheap.
class FIRESIGHT_API KernelSum {
 public:
  /// `vectors` holds one row for each alpha. Throws Error unless all values are finite.
  KernelSum(std::vector<double> vectors, std::vector<double> alpha, double gamma, double threshold);

  /// T·1 - K·alpha for all the points, computed in double precision. K is never stored: memory is
  /// one block of 64 points a thread. A point's value does not depend on the others. Throws
  /// UsageError for a point that is not finite. `threads` 0 uses every core where that pays.
  void decision(Points<double> points, std::span<double> values, int threads = 0) const;
  void decision(Points<float> points, std::span<double> values, int threads = 0) const;
  [[nodiscard]] std::vector<double> decision(Points<double> points, int threads = 0) const;

  [[nodiscard]] Points<double> support_vectors() const;
  [[nodiscard]] const std::vector<double>& alpha() const;
  [[nodiscard]] double gamma() const;
  [[nodiscard]] double threshold() const { return threshold_; }

 protected:
  void set_threshold(double threshold) { threshold_ = threshold; }

 private:
  struct Terms;
  std::shared_ptr<const Terms> terms_;
  double threshold_;
};

}  // namespace firesight
