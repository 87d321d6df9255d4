#include "firesight/base/image.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Contains;

TEST_CASE("an image is neither empty nor past the limit, even where its area would overflow") {
  CHECK_NOTHROW(check_image_size(12'000, 10'000));
  CHECK_THROWS_WITH_AS(check_image_size(12'001, 10'000), Contains("too large"), Error);
  CHECK_THROWS_WITH_AS(check_image_size(int64_t{1} << 32, int64_t{1} << 32), Contains("too large"),
                       Error);
  CHECK_THROWS_WITH_AS(check_image_size(0, 5), Contains("empty"), Error);
  CHECK_THROWS_WITH_AS(Image(Size{5, -1}), Contains("empty"), Error);
}

TEST_CASE("a rescaled box is cut to the image, unless the size stays") {
  CHECK(Size{100, 50}.bounds() == Box{0, 0, 100, 50});
  CHECK(rescale(Box{10, 10, 120, 20}, {100, 50}, {200, 25}) == Box{20, 5, 200, 10});
  const Detections found{{{10, 10, 120, 20}, 0.7F, 2}};
  CHECK(rescale(found, {100, 50}, {200, 25}) == Detections{{{20, 5, 200, 10}, 0.7F, 2}});
  CHECK(rescale(found, {100, 50}, {100, 50}) == found);
  CHECK(rescale(Detections{}, {100, 50}, {200, 25}).empty());
}

TEST_CASE("a crop and a copy share the pixels, and an image made from a view has its own") {
  Image whole = made::flat({6, 4}, made::kBlack, {3, 2, 4, 3}, {1, 2, 3});
  const ImageView window = whole.view().crop(2, 1, {3, 2});
  const Image own(window);
  const Image copy = whole;
  CHECK(window.stride == 18);
  CHECK(own.stride() == 9);
  CHECK(own.size() == Size{3, 2});
  made::fill_box(whole, whole.size().bounds(), made::kWhite);
  CHECK(made::pixel_at(own, 1, 1) == made::Rgb{1, 2, 3});
  CHECK(made::pixel_at(own, 2, 1) == made::kBlack);
  CHECK(made::pixel_at(window, 1, 1) == made::kWhite);
  CHECK(made::pixel_at(copy, 3, 2) == made::kWhite);
}

TEST_CASE("a view needs pixels, a size, and a stride that holds a row") {
  const std::array<uint8_t, 12> bytes{};
  const auto check = [](const ImageView& view) { view.check(); };
  CHECK_NOTHROW(check({bytes.data(), {2, 2}, 6}));
  CHECK_THROWS_WITH_AS(check({bytes.data(), {2, 2}, 5}), Contains("stride of 5"), UsageError);
  CHECK_THROWS_WITH_AS(check({nullptr, {2, 2}, 6}), Contains("no pixels"), UsageError);
  CHECK_THROWS_WITH_AS(check(Image()), Contains("empty"), Error);
}
