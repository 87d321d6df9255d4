#include "firesight/svdd.hpp"

#include <doctest/doctest.h>

#include <Eigen/Core>
#include <array>
#include <cmath>

#include "firesight/base/error.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;

namespace {

constexpr std::array<double, 16> kEightPoints{0,   0,   1, 0, 0,   1,   1,   1,
                                              0.5, 0.4, 2, 2, 0.2, 0.7, 0.9, 0.3};

}  // namespace

TEST_CASE("two points give the ball between them") {
  const std::vector samples{0.0, 1.0};
  const Svdd svdd = Svdd::fit({samples.data(), 2, 1}, {.nu = 0.5, .gamma = 1});
  const double k = std::exp(-1);
  CHECK(svdd.alpha()[0] == Approx(0.5));
  CHECK(svdd.threshold() == Approx((1 + k) / 2));
  CHECK(svdd.radius() == Approx(std::sqrt((1 - k) / 2)));
  const std::vector middle{0.5};
  CHECK(svdd.decision({middle.data(), 1, 1})[0] == Approx((1 + k) / 2 - std::exp(-0.25)));
}

TEST_CASE("an SVDD is scikit-learn's one-class SVM, scaled by -1 / (nu n)") {
  // OneClassSVM(nu=0.4, tol=1e-10), with its _gamma, dual_coef_ and decision_function.
  const Svdd svdd = Svdd::fit({kEightPoints.data(), 8, 2}, {.nu = 0.4});
  CHECK(svdd.gamma() == Approx(1.274392672));
  CHECK(svdd.num_samples() == 8);
  REQUIRE(svdd.alpha().size() == 5);
  CHECK(svdd.alpha()[0] == Approx(0.180449885));
  CHECK(svdd.alpha()[4] == Approx(0.285453467));
  const std::vector<double> points{0.5, 0.5, 3, 0, 2, 2};
  const std::vector<double> values = svdd.decision({points.data(), 3, 2});
  CHECK(values[0] == Approx(-0.080434086));
  CHECK(values[1] == Approx(0.296409367));
  CHECK(values[2] == Approx(0));
  CHECK(values[2] <= 0);  // a sample on the ball is inside
}

TEST_CASE("an SVDD draws from too many samples by its seed") {
  const auto fit = [](uint64_t seed) {
    return Svdd::fit({kEightPoints.data(), 8, 2}, {.max_samples = 4, .seed = seed});
  };
  CHECK(fit(1).num_samples() == 4);
  CHECK(fit(1).threshold() == fit(1).threshold());
  CHECK(fit(1).threshold() != fit(2).threshold());
}

TEST_CASE("a saved SVDD decides the same, and no other file passes for one") {
  const Scratch folder;
  const Points<double> points{kEightPoints.data(), 8, 2};
  const Svdd svdd = Svdd::fit(points);
  svdd.save(folder.path / "ball");
  for (const Svdd& back : {Svdd::load(folder.path / "ball"), Svdd::from_file(svdd.to_file())}) {
    CHECK(back.decision(points) == svdd.decision(points));
    CHECK(back.num_samples() == 8);
  }
  TensorFile{}.write(folder.path / "other");
  CHECK_THROWS_WITH_AS(Svdd::load(folder.path / "other"), Contains("other: "), Error);
}

TEST_CASE("an SVDD needs finite samples and a nu between 0 and 1") {
  const std::vector samples{0.0, std::nan("")};
  CHECK_THROWS_WITH_AS(Svdd::fit(Points<double>{}), Contains("no samples"), UsageError);
  CHECK_THROWS_WITH_AS(Svdd::fit({samples.data(), 2, 1}), Contains("sample 1"), UsageError);
  CHECK_THROWS_WITH_AS(Svdd::fit({samples.data(), 1, 1}, {.nu = 1}), Contains("nu"), UsageError);
}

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
