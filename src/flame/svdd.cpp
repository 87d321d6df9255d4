#include "firesight/svdd.hpp"

#include <Eigen/Core>
#include <numeric>

#include "base/random.hpp"
#include "flame/kernel_sum_file.hpp"
#include "flame/svm_solver.hpp"

namespace firesight {
namespace {

constexpr auto kSvddKey = "firesight.svdd";
constexpr double kMargin = 1e-9;  // of T: wider than rounding, on any CPU

Eigen::Map<const Eigen::ArrayXd> values_of(Points<double> points) {
  return {points.data, points.count * points.dimensions};
}

void check(Points<double> samples, const SvddOptions& options) {
  if (!(options.nu > 0 && options.nu < 1))
    fail<UsageError>("nu must be between 0 and 1, not {:g}", options.nu);
  if (options.gamma) check_range("gamma", *options.gamma, 1e-100, 1e100);
  check_range("max_samples", static_cast<double>(options.max_samples), 1, 1e6);
  check_range("tolerance", options.tolerance, 1e-10, 1);
  if (samples.count < 1 || samples.dimensions < 1) fail<UsageError>("there are no samples to fit");
  const auto values = values_of(samples);
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double x) { return !(std::abs(x) < 1e100); });
  if (bad != values.end()) {
    fail<UsageError>("sample {} is not finite, or too large",
                     (bad - values.begin()) / samples.dimensions);
  }
}

double gamma_by_scale(Points<double> samples) {
  const auto values = values_of(samples);
  const double variance = (values - values.mean()).square().mean();
  return variance > 1e-100 ? 1 / (static_cast<double>(samples.dimensions) * variance) : 1;
}

}  // namespace

Svdd Svdd::fit(Points<double> samples, const SvddOptions& options) {
  check(samples, options);
  std::vector<double> drawn;
  if (samples.count > options.max_samples) {
    for (const int64_t i : Random(options.seed).choose(options.max_samples, samples.count)) {
      const double* row = samples.data + i * samples.dimensions;
      drawn.insert(drawn.end(), row, row + samples.dimensions);
    }
    samples = Points<double>::row_major(drawn.data(), options.max_samples, samples.dimensions);
  }
  const double gamma = options.gamma ? *options.gamma : gamma_by_scale(samples);
  // Once C exceeds 1 it binds no alpha, so every smaller nu gives the same ball.
  const auto count = static_cast<double>(samples.count);
  const double nu = std::max(options.nu, 0.5 / count);
  const SvmSolution solution = solve_one_class(samples, nu, gamma, options.tolerance * nu * count);
  Svdd svdd(solution.to_sum(samples, gamma, nu * count), samples.count);

  // The solver leaves samples on the ball a little to either side of it. T moves to take them in.
  const std::vector<double> decisions = svdd.decision(samples);
  double excess = 0;
  for (int64_t i = 0; i < samples.count; ++i) {
    if (solution.coefficients[i] < 1) excess = std::max(excess, decisions[i]);
  }
  svdd.set_threshold((svdd.threshold() - excess) * (1 - kMargin));
  return svdd;
}

// alpha' K alpha = T - alpha . decision, as alpha sums to 1.
double Svdd::radius() const {
  const std::vector<double> own = decision(support_vectors());
  const double centre =
      threshold() - std::inner_product(own.begin(), own.end(), alpha().begin(), 0.0);
  return std::sqrt(std::max(0.0, 1 - 2 * threshold() + centre));
}

TensorFile Svdd::to_file() const {
  return store_sum(*this, kSvddKey, {{"num_samples", num_samples_}});
}

Svdd Svdd::from_file(const TensorFile& file) {
  return with_json_errors([&] {
    const auto [sum, about] = read_sum(file, kSvddKey, "an SVDD");
    return Svdd(sum, about.at("num_samples"));
  });
}

Svdd Svdd::load(const std::filesystem::path& path) {
  const TensorFile file = TensorFile::read(path);
  return naming(path.string(), [&] { return from_file(file); });
}

}  // namespace firesight
