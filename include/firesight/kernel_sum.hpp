/// A weighted sum of Gaussian bumps against a threshold: the decision of every RBF machine.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

/// Points that somebody else owns, one after another.
template <class Number>
struct Points {
  Points() = default;
  template <std::integral Count, std::integral Dimensions>
  Points(const Number* first, Count rows, Dimensions columns)
      : data(first), count(static_cast<int64_t>(rows)), dimensions(static_cast<int64_t>(columns)) {}
  /// This is what `{m.data(), m.rows(), m.cols()}` calls for an Eigen matrix, which is column-major
  /// by default. A pointer cannot tell, so the compiler asks.
  [[deprecated("pass the Eigen matrix itself, or use Points::row_major if it is row-major")]]
  Points(const Number* first, std::ptrdiff_t rows, std::ptrdiff_t columns)
      : Points(row_major(first, rows, columns)) {}

  static Points row_major(const Number* first, int64_t rows, int64_t columns) {
    return {first, rows, static_cast<size_t>(columns)};
  }

  const Number* data = nullptr;
  int64_t count = 0, dimensions = 0;
};

/// Any dense Eigen matrix, array, map, block or expression, with a point in each row. It is known
/// by its members, so only those who use Eigen include it.
template <class Matrix>
concept EigenDense = requires(const Matrix& matrix) {
  Matrix::IsRowMajor;
  matrix.derived().array();
};

/// A copy of its numbers in the order that `Points` has.
template <EigenDense Matrix>
std::vector<double> row_major_values(const Matrix& matrix) {
  const auto& numbers = matrix.derived().eval();
  std::vector<double> values;
  values.reserve(numbers.size());
  for (std::ptrdiff_t row = 0; row < numbers.rows(); ++row) {
    for (std::ptrdiff_t column = 0; column < numbers.cols(); ++column)
      values.push_back(static_cast<double>(numbers(row, column)));
  }
  return values;
}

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
  /// For the rows of an Eigen expression, as an Eigen column of doubles such as `VectorXd`.
  template <EigenDense Matrix>
  [[nodiscard]] auto decision(const Matrix& points, int threads = 0) const {
    using Column = decltype(points.derived().matrix().template cast<double>().col(0));
    typename std::remove_cvref_t<Column>::PlainObject values;
    values.resize(points.rows());
    const std::vector<double> rows = row_major_values(points);
    decision(Points<double>::row_major(rows.data(), points.rows(), points.cols()),
             std::span<double>(values.data(), values.size()), threads);
    return values;
  }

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
