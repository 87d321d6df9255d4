#include "flame/svm_solver.hpp"

#include <svm.h>

#include <mutex>

#include "base/fail.hpp"

namespace firesight {
namespace {

constexpr double kCacheMegabytes = 400;

SvmSolution solve(Points<double> samples, int64_t positives, svm_parameter parameters) {
  // Its model's layout has changed between releases.
  if (libsvm_version != LIBSVM_VERSION) {
    fail("firesight was built with libsvm {}, but runs with {}", LIBSVM_VERSION, libsvm_version);
  }
  static std::once_flag once;
  std::call_once(once, svm_set_print_string_function, [](const char*) {});

  const auto [data, count, dimensions] = samples;
  const bool radial = parameters.kernel_type == RBF;
  std::vector<svm_node> nodes;
  nodes.reserve(count * (dimensions + 2));
  std::vector<svm_node*> rows;
  std::vector<double> labels;
  for (int64_t i = 0; i < count; ++i) {
    rows.push_back(nodes.data() + nodes.size());
    labels.push_back(i < positives ? 1 : -1);
    if (parameters.kernel_type == PRECOMPUTED) nodes.push_back({0, static_cast<double>(i + 1)});
    // For RBF only differences matter, and far from the origin libsvm's would cancel.
    for (int d = 0; d < dimensions; ++d)
      nodes.push_back({d + 1, data[i * dimensions + d] - (radial ? data[d] : 0)});
    nodes.push_back({-1, 0});
  }
  parameters.cache_size = kCacheMegabytes;
  parameters.shrinking = 1;
  const svm_problem problem{static_cast<int>(count), labels.data(), rows.data()};
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameters),
                                                            destroy);

  SvmSolution solution{std::vector<double>(count), model->rho[0]};
  for (int i = 0; i < model->l; ++i)
    solution.coefficients[model->sv_indices[i] - 1] = model->sv_coef[0][i];
  return solution;
}

svm_parameter two_classes(int kernel, double c, double gamma = 0) {
  svm_parameter parameters{};
  parameters.svm_type = C_SVC;
  parameters.kernel_type = kernel;
  parameters.C = c;
  parameters.gamma = gamma;
  parameters.eps = 1e-3;
  return parameters;
}

}  // namespace

KernelSum SvmSolution::to_sum(Points<double> samples, double gamma, double scale) const {
  std::vector<double> vectors;
  std::vector<double> alpha;
  for (int64_t i = 0; i < samples.count; ++i) {
    if (coefficients[i] == 0) continue;
    const double* row = samples.data + i * samples.dimensions;
    vectors.insert(vectors.end(), row, row + samples.dimensions);
    alpha.push_back(coefficients[i] / scale);
  }
  return {std::move(vectors), std::move(alpha), gamma, rho / scale};
}

SvmSolution solve_one_class(Points<double> samples, double nu, double gamma, double tolerance) {
  svm_parameter parameters{};
  parameters.svm_type = ONE_CLASS;
  parameters.kernel_type = RBF;
  parameters.nu = nu;
  parameters.gamma = gamma;
  parameters.eps = tolerance;
  return solve(samples, samples.count, parameters);
}

SvmSolution solve_two_classes(Points<double> samples, int64_t positives, double c, double gamma) {
  return solve(samples, positives, two_classes(RBF, c, gamma));
}

SvmSolution solve_linear(Points<double> samples, int64_t positives, double c) {
  return solve(samples, positives, two_classes(LINEAR, c));
}

SvmSolution solve_from_products(Points<double> products, int64_t positives, double c) {
  return solve(products, positives, two_classes(PRECOMPUTED, c));
}

}  // namespace firesight
