/// The one place that calls libsvm.
#pragma once

#include "firesight/kernel_sum.hpp"

namespace firesight {

/// libsvm's decision is the sum of coefficient * k, less rho.
struct SvmSolution {
  std::vector<double> coefficients;  ///< One for each sample; 0 for most.
  double rho = 0;

  /// The support vectors, with everything divided by `scale`.
  [[nodiscard]] KernelSum to_sum(Points<double> samples, double gamma, double scale = 1) const;
};

SvmSolution solve_one_class(Points<double> samples, double nu, double gamma, double tolerance);

/// The first `positives` samples are those whose decision is positive.
SvmSolution solve_two_classes(Points<double> samples, int64_t positives, double c, double gamma);

/// The same with a linear kernel.
FIRESIGHT_API SvmSolution solve_linear(Points<double> samples, int64_t positives, double c);

/// The same from the square table of the samples' dot products.
FIRESIGHT_API SvmSolution solve_from_products(Points<double> products, int64_t positives, double c);

}  // namespace firesight
