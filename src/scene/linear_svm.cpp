#include "scene/linear_svm.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "flame/svm_solver.hpp"

namespace firesight::scene {
namespace {

/// libsvm takes 16 bytes for each product. Beyond this it works them out as it needs them.
constexpr int64_t kMaxTabledSamples = 4096;
/// Multiplications, under which starting threads costs more than it saves.
constexpr int64_t kLeastSharedWork = 1 << 24;

Points<double> points_of(const Rows& rows) {
  return Points<double>::row_major(rows.data(), rows.rows(), rows.cols());
}

Rows products_within(const Rows& rows) {
  Rows products = Rows::Zero(rows.rows(), rows.rows());
  products.selfadjointView<Eigen::Lower>().rankUpdate(rows);
  return products.selfadjointView<Eigen::Lower>();
}

}  // namespace

LinearSvm::LinearSvm(const std::vector<Rows>& classes, double c, int threads)
    : classes_(static_cast<int>(classes.size())) {
  const int64_t dimensions = classes[0].cols();
  int64_t samples = 0;
  for (int a = 0; a < classes_; ++a) {
    samples += classes[a].rows();
    for (int b = a + 1; b < classes_; ++b) pairs_.emplace_back(a, b);
  }
  if (samples * samples * dimensions < kLeastSharedWork) threads = 1;
  weights_.resize(std::ssize(pairs_), dimensions);
  offsets_.resize(std::ssize(pairs_));

  std::vector<Rows> within(classes_);
  share_jobs(classes_, threads, [&] {
    return [&](int64_t i) {
      if (classes[i].rows() < kMaxTabledSamples) within[i] = products_within(classes[i]);
    };
  });
  const auto solve = [&](int a, int b) {
    const int64_t first = classes[a].rows(), count = first + classes[b].rows();
    Rows table(count, count > kMaxTabledSamples ? dimensions : count);
    if (count > kMaxTabledSamples) {
      table << classes[a], classes[b];
      return solve_linear(points_of(table), first, c);
    }
    const Rows between = classes[a] * classes[b].transpose();
    table << within[a], between, between.transpose(), within[b];
    return solve_from_products(points_of(table), first, c);
  };
  share_jobs(std::ssize(pairs_), threads, [&] {
    return [&](int64_t pair) {
      const auto [a, b] = pairs_[pair];
      const SvmSolution solution = solve(a, b);
      const Eigen::Map<const Eigen::RowVectorXd> alpha(solution.coefficients.data(),
                                                       std::ssize(solution.coefficients));
      weights_.row(pair) =
          alpha.head(classes[a].rows()) * classes[a] + alpha.tail(classes[b].rows()) * classes[b];
      offsets_[pair] = solution.rho;
    };
  });
}

std::vector<int> LinearSvm::predict(const Rows& rows) const {
  const Rows values = rows * weights_.transpose();
  std::vector<int> winners(rows.rows());
  std::vector<int> votes;
  for (int64_t row = 0; row < rows.rows(); ++row) {
    votes.assign(classes_, 0);
    for (int64_t pair = 0; pair < std::ssize(pairs_); ++pair)
      ++votes[values(row, pair) > offsets_[pair] ? pairs_[pair].first : pairs_[pair].second];
    winners[row] = static_cast<int>(std::ranges::max_element(votes) - votes.begin());
  }
  return winners;
}

}  // namespace firesight::scene
