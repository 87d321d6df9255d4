#include "firesight/nn/flame_tensors.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "firesight/base/error.hpp"
#include "nn/tiny.hpp"

using namespace firesight;

TEST_CASE("the decision on a tensor is the threshold less the kernel sum") {
  const KernelSum sum({0, 0, 2, 0}, {0.75, 0.25}, 0.5, 0.6);
  tiny::Tensor<float> points{{0, 0, 1, 1}, {2, 2}};
  const std::vector values = tiny::take<double>(decision(sum, points.lend()));
  REQUIRE(values.size() == 2);
  CHECK(values[0] == doctest::Approx(0.6 - 0.75 - 0.25 * std::exp(-2)));
  CHECK(values[1] == doctest::Approx(0.6 - std::exp(-1)));
  points.shape = {1, 4};
  CHECK_THROWS_AS(decision(sum, points.lend()), UsageError);
  CHECK(points.released == 2);
}

TEST_CASE("a table marks a tensor's pixels in either order of colours") {
  const DeviceTable red(ColourTable(KernelSum({1, 0, 0}, {1}, 20, 0.5)));
  tiny::Tensor<uint8_t> pixels{{250, 5, 5, 5, 5, 250, 250, 250, 5}, {3, 3}};
  CHECK(tiny::take<bool>(red.mask(pixels.lend())) == std::vector{true, false, false});
  CHECK(tiny::take<bool>(red.mask(pixels.lend(), Channels::kBgr)) ==
        std::vector{false, true, false});
  pixels.shape = {9};
  CHECK_THROWS_AS(static_cast<void>(red.mask(pixels.lend())), UsageError);
  CHECK(pixels.released == 3);
}
