#include <doctest/doctest.h>

#include <Eigen/Core>

#include "firesight/base/error.hpp"
#include "firesight/svdd.hpp"

namespace firesight {
namespace {

TEST_CASE("an SVDD reads the rows of an Eigen expression, whatever its layout and type") {
  const std::vector<double> rows{1, 0.5, 0, 0.75, 0.25, 0, 1, 0.75, 0.25, 0.5, 0.5, 0.125};
  const SvddOptions options{.nu = 0.5, .gamma = 2};
  const Points<double> points{rows.data(), 4, 3};
  const std::vector<double> values = Svdd::fit(points, options).decision(points);
  const Eigen::VectorXd expected = Eigen::Map<const Eigen::VectorXd>(values.data(), 4);

  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const RowMajor> mapped(rows.data(), 4, 3);
  const Eigen::MatrixXd by_column = mapped;
  Eigen::MatrixXd wide = Eigen::MatrixXd::Zero(5, 6);
  wide.block(1, 2, 3, 4) = by_column.transpose();
  const auto check = [&](const auto& samples) {
    const Eigen::VectorXd found = Svdd::fit(samples, options).decision(samples);
    CHECK(found.isApprox(expected, 1e-12));
  };
  check(mapped);
  check(by_column);
  check(by_column.array().cast<float>());
  check(wide.block(1, 2, 3, 4).transpose());
  check(by_column * Eigen::Matrix3d::Identity());

  const Svdd svdd = Svdd::fit(by_column, options);
  static_assert(std::is_same_v<decltype(svdd.decision(mapped)), Eigen::VectorXd>);
  CHECK(svdd.decision(Eigen::RowVector3f(1, 0.5, 0))[0] == expected[0]);
  CHECK(svdd.decision(Eigen::MatrixXd(0, 3)).size() == 0);
  CHECK_THROWS_AS(static_cast<void>(svdd.decision(by_column.transpose())), UsageError);
}

}  // namespace
}  // namespace firesight
