/// Support vector data description (Tax and Duin, 2004): a boundary around one class, learnt from
/// that class alone. Yang et al. (Forests 13, 2022) draw it around the colours of flame.
///
/// THE BALL. A kernel k(x, y) = exp(-gamma |x - y|^2) maps n samples into a space where we look for
/// the smallest ball that holds them, and let each stray outside at a price C:
///
///     minimise R^2 + C sum(xi_i)   so that   |phi(x_i) - a|^2 <= R^2 + xi_i,   xi_i >= 0.
///
/// THE DUAL. The centre is a mixture of the samples, a = sum(alpha_i phi(x_i)). As k(x, x) = 1,
///
///     minimise alpha' K alpha      so that   sum(alpha) = 1,   0 <= alpha_i <= C = 1 / (nu n).
///
/// A sample with alpha = 0 lies inside, one with alpha = C outside or on the ball, and one between
/// them on it. So at most nu n samples are left outside, and at least nu n have alpha > 0. Those
/// are the support vectors, and all that is kept. The paper calls nu tau.
///
/// THE DECISION. A point's squared distance from the centre is 1 - 2 K_x alpha + alpha' K alpha,
/// where K_x holds its kernel values with the support vectors. Only the middle term depends on the
/// point. So with T = (1 + alpha' K alpha - R^2) / 2, for any number of points at once,
///
///     decision = T·1 - K·alpha = (distance^2 - R^2) / 2,       inside where decision <= 0.
///
/// THE SOLVER. The dual is that of the one-class SVM, scaled by nu n, so libsvm solves it. Its
/// values, and scikit-learn's, are -nu n times ours.
///
/// CHOOSING. `nu` is the share of the samples that you are willing to lose. `gamma` sets the
/// detail: the boundary follows features about 1 / sqrt(gamma) wide, so it is round for a small
/// gamma and falls into islands for a large one.
///
/// ERRORS AND THREADS. Options out of range throw UsageError, and a file that holds no sound model
/// throws Error. A model never changes, so threads may share one.
#pragma once

#include <filesystem>
#include <optional>

#include "firesight/base/tensor_file.hpp"
#include "firesight/kernel_sum.hpp"

namespace firesight {

struct SvddOptions {
  double nu = 0.1;  ///< Between 0 and 1.
  /// Unset: 1 / (dimensions x the variance of all values), scikit-learn's "scale".
  std::optional<double> gamma{};
  /// Of more samples, this many are drawn at random: the solver's time grows with their square.
  int64_t max_samples = 20'000;
  uint64_t seed = 0;        ///< For that draw.
  double tolerance = 1e-8;  ///< The solver's, in units of the decision.
};

class FIRESIGHT_API Svdd : public KernelSum {
 public:
  /// The samples are used as given, without scaling. Every sample with alpha < C is inside, also
  /// after rounding. Throws UsageError for no samples, or a value that is not finite.
  static Svdd fit(Points<double> samples, const SvddOptions& options = {});
  /// The same for the rows of an Eigen expression, in any layout and of any real type.
  template <EigenDense Matrix>
  static Svdd fit(const Matrix& samples, const SvddOptions& options = {}) {
    const std::vector<double> rows = row_major_values(samples);
    return fit(Points<double>::row_major(rows.data(), samples.rows(), samples.cols()), options);
  }

  [[nodiscard]] double radius() const;
  /// How many samples it was fitted to, after any draw.
  [[nodiscard]] int64_t num_samples() const { return num_samples_; }

  [[nodiscard]] TensorFile to_file() const;
  static Svdd from_file(const TensorFile& file);
  void save(const std::filesystem::path& path) const { to_file().write(path); }
  static Svdd load(const std::filesystem::path& path);

 private:
  Svdd(KernelSum sum, int64_t num_samples) : KernelSum(std::move(sum)), num_samples_(num_samples) {}

  int64_t num_samples_;
};

}  // namespace firesight
