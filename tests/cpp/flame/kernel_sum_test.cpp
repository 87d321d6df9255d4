#include "firesight/kernel_sum.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "base/random.hpp"
#include "firesight/base/error.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;

TEST_CASE("a kernel sum is its formula, for counts that fill no block") {
  constexpr size_t kVectors = 37, kPoints = 131, kDimensions = 3;
  Random random(5);
  const auto draw = [&](size_t count) {
    std::vector<double> values(count);
    for (double& value : values) value = (random.below(129) - 64) / 64.0;  // exact as floats
    return values;
  };
  const std::vector<double> vectors = draw(kVectors * kDimensions);
  const std::vector<double> alpha = draw(kVectors);
  const std::vector<double> points = draw(kPoints * kDimensions);
  const std::vector<float> floats(points.begin(), points.end());
  const KernelSum sum(vectors, alpha, 1.5, 0.25);

  std::vector<double> of_doubles(kPoints), of_floats(kPoints);
  sum.decision(Points<double>{points.data(), kPoints, kDimensions}, of_doubles, 2);
  sum.decision(Points<float>{floats.data(), kPoints, kDimensions}, of_floats);
  for (size_t p = 0; p < kPoints; ++p) {
    double expected = 0.25;
    for (size_t v = 0; v < kVectors; ++v) {
      double squared = 0;
      for (size_t d = 0; d < kDimensions; ++d)
        squared += std::pow(points[p * kDimensions + d] - vectors[v * kDimensions + d], 2);
      expected -= alpha[v] * std::exp(-1.5 * squared);
    }
    CHECK(of_doubles[p] == Approx(expected).epsilon(1e-12));
  }
  CHECK(of_floats == of_doubles);
  CHECK(sum.decision({points.data() + kDimensions, 1, 3}).at(0) == of_doubles[1]);

  const Points<double> kept = sum.support_vectors();
  CHECK(kept.count == kVectors);
  CHECK(std::vector(kept.data, kept.data + kept.count * kept.dimensions) == vectors);
  CHECK(sum.alpha() == alpha);
  CHECK(sum.gamma() == 1.5);
  CHECK(sum.threshold() == 0.25);
}

TEST_CASE("a kernel sum refuses numbers that do not fit") {
  CHECK_THROWS_AS(KernelSum({1, 2, 3}, {1, 1}, 1, 0), Error);
  CHECK_THROWS_AS(KernelSum({}, {}, 1, 0), Error);
  CHECK_THROWS_AS(KernelSum({1}, {HUGE_VAL}, 1, 0), Error);
  CHECK_THROWS_AS(KernelSum({1}, {1}, 0, 0), Error);
  const KernelSum sum({1}, {1}, 1, 0);
  const std::vector points{0.0, std::nan("")};
  CHECK(sum.decision({points.data(), 0, 1}).empty());
  CHECK_THROWS_WITH_AS((void)sum.decision({points.data(), 2, 1}), Contains("point 1"), UsageError);
  CHECK_THROWS_WITH_AS((void)sum.decision({points.data(), 1, 2}), Contains("2 dim"), UsageError);
}
