#include "firesight/detect/roi_refinement.hpp"

#include <doctest/doctest.h>

#include "firesight/detect/change.hpp"
#include "made_images.hpp"

using namespace firesight;

TEST_CASE("a frame with a reference is decoded at up to about twice the input size") {
  struct Shrinker final : Detector {
    explicit Shrinker(bool paired) : Detector({{}, {}, 0.5F, 1, "cpu", "fp32", paired}) {}
    [[nodiscard]] Size input_size(Size) const override { return {600, 300}; }
    [[nodiscard]] Detections predict(const Query&) const override { return {}; }
  };
  CHECK(size_with_reference(Shrinker(false), {3000, 1500}) == Size{600, 300});
  CHECK(size_with_reference(Shrinker(true), {700, 350}) == Size{600, 300});
  CHECK(size_with_reference(Shrinker(true), {1500, 750}) == Size{1500, 750});
  CHECK(size_with_reference(Shrinker(true), {3000, 1500}) == Size{1200, 600});
}

TEST_CASE("a small plume is found in the window around its change, and the better box stays") {
  const Box plume{400, 200, 416, 216};
  const Image frame = made::flat({640, 480}, made::kBlack, plume);
  const Image change =
      made::flat({320, 240}, {kNoChange, kNoChange, kNoChange}, plume.scaled(0.5F, 0.5F));
  // The spot that stands out most is the first of the mosaic's 3 x 2 windows.
  const ChangeSearch search = [](const ImageView& mosaic, const ImageView& its_change) {
    CHECK(its_change.size == half_of(mosaic.size));
    return made::find_paint(mosaic.crop(0, 0, {128, 128}), 0.6F);
  };
  const Detection found{plume, 0.6F, 0};
  const Detection elsewhere{{0, 0, 50, 50}, 0.3F, 0};
  const Detection better{plume.shifted(2, 0), 0.8F, 0};
  CHECK(refine_regions({elsewhere}, frame, change, search) == Detections{found, elsewhere});
  CHECK(refine_regions({{better.box, 0.5F, 0}}, frame, change, search) == Detections{found});
  CHECK(refine_regions({better}, frame, change, search) == Detections{better});

  const Image large = made::flat({640, 480}, made::kBlack, {370, 170, 450, 250});
  CHECK(refine_regions({}, large, change, search).empty());
  CHECK(refine_regions({elsewhere}, made::flat({100, 100}), made::flat({50, 50}), search) ==
        Detections{elsewhere});
}
