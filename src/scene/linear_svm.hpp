/// libsvm's one-against-one linear SVM. Its dot products, in training and in prediction, are done
/// as matrix products, which is where the time goes.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace firesight::scene {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

class LinearSvm {
 public:
  /// `classes` holds the samples of each class, of which there are two or more.
  LinearSvm(const std::vector<Rows>& classes, double c, int threads);

  /// The class with the most votes for each row; of equals, the first.
  [[nodiscard]] std::vector<int> predict(const Rows& rows) const;

 private:
  int classes_;
  std::vector<std::pair<int, int>> pairs_;
  Rows weights_;  ///< A row for each pair.
  Eigen::RowVectorXd offsets_;
};

}  // namespace firesight::scene
