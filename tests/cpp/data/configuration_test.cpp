#include "firesight/configuration.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <span>

#include "firesight/base/error.hpp"
#include "firesight/data/predict.hpp"
#include "made_datasets.hpp"
#include "made_images.hpp"

using namespace firesight;
using doctest::Contains;

namespace {

Dataset two_densities() {
  Dataset data = made::dataset_of({"a.jpg", "b.jpg"}, 2);
  data.class_names = {"low", "high"};
  data.category_ids = {1, 2};
  data.images[1].annotations[0].label = 1;
  return data;
}

/// Three images without boxes, after one that has a box.
Dataset three_negatives() {
  Dataset data = made::dataset_of({"boxed.jpg", "x.jpg", "y.jpg", "z.jpg"}, 1);
  data.image_folder = "/negatives";
  return data;
}

}  // namespace

TEST_CASE("each of Nemo's configurations has its classes and its added images") {
  struct Case {
    const char* name;
    int64_t empties, collages;
    made::Strings classes;
  };
  const made::Strings both{"low", "high"};
  const Dataset negatives = three_negatives();
  for (const Case& each : std::vector<Case>{{"sc", 0, 0, {"smoke"}},
                                            {"sce", 3, 0, {"smoke"}},
                                            {"d", 0, 0, both},
                                            {"dg", 0, 116, both},
                                            {"de", 3, 0, both},
                                            {"dda", 3, 0, {"low", "high", "dummy"}},
                                            {"dge", 3, 116, both}}) {
    CAPTURE(std::string(each.name));
    const Dataset data = configure(two_densities(), each.name, &negatives);
    std::set<ImageId> ids;
    for (const LabelledImage& image : data.images) ids.insert(image.id);
    CHECK(data.num_images() == 2 + each.empties + each.collages);
    CHECK(ids.size() == data.images.size());
    CHECK(std::ranges::count_if(data.images, [](const auto& image) {
            return !image.parts.empty();
          }) == each.collages);
    CHECK(data.class_names == each.classes);
    CHECK(is_single_class(each.name) == (each.classes.size() == 1));
  }
  CHECK_THROWS_AS(is_single_class("dd"), UsageError);
  CHECK_THROWS_WITH_AS(configure(two_densities(), "de"), Contains("needs negatives"), UsageError);
  CHECK_THROWS_WITH_AS(configure(two_densities(), "de", &negatives, {.count = 4}),
                       Contains("the negatives have 3"), UsageError);
}

TEST_CASE("a dummy is one pixel inside its image, drawn by the seed, and folding drops it") {
  const Dataset negatives = three_negatives();
  const auto dummy = [&](uint64_t seed) {
    const Dataset data = configure(two_densities(), "dda", &negatives, {.count = 1, .seed = seed});
    CHECK(data.path_of(data.images.at(2)).parent_path() == "/negatives");
    CHECK(fold_classes(data).num_boxes() == 2);
    return data.images.at(2).annotations.at(0).box.corners();
  };
  for (uint64_t seed = 0; seed < 20; ++seed)
    CHECK(intersection(dummy(seed), {0, 0, 64, 48}).area() == 1);
  CHECK(dummy(1) == dummy(1));
  CHECK(dummy(1) != dummy(2));
}

TEST_CASE("a collage's boxes lie on their plumes") {
  const Dataset negatives = three_negatives();
  const Dataset data = configure(two_densities(), "dg", &negatives, {.count = 8});
  const auto load = [](const std::filesystem::path& path) {
    return path.parent_path() == "/negatives"
               ? made::flat({64, 48})
               : made::flat({64, 48}, made::kBlack, made::kLabelBox.corners());
  };
  REQUIRE(data.num_images() == 10);
  for (const LabelledImage& collage : std::span(data.images).subspan(2)) {
    Image labelled = made::flat({128, 96});
    for (const Annotation& label : collage.annotations)
      made::fill_box(labelled, label.box.corners(), made::kWhite);
    CHECK(iou(Mask::from_picture(load_labelled_image(data, collage, load)),
              Mask::from_picture(labelled)) == 1);
    CHECK(collage.annotations.size() <= 3);
  }
}

TEST_CASE("folding gives one class, and merging joins boxes that touch, also through a hull") {
  Dataset data = two_densities();
  data.images[0].annotations = {{{12, 0, 2, 2}, 0, 4},
                                {{0, 0, 10, 10}, 1, 100},
                                {{10, 8, 10, 10}, 0, 100},
                                {{40, 40, 5, 5}, 1, 25}};
  const Dataset folded = fold_classes(data);
  CHECK(folded.class_names == made::Strings{"smoke"});
  CHECK(folded.num_boxes() == 5);
  CHECK(folded.images[1].annotations.at(0).label == 0);
  const std::vector<Annotation> merged = fold_classes(data, /*merge=*/true).images[0].annotations;
  REQUIRE(merged.size() == 2);
  CHECK(merged[0].box.corners() == Box{0, 0, 20, 18});
  CHECK(merged[0].area == 360);

  data.class_names = {"dummy", "high"};
  const std::vector<Prediction> found = fold_classes({{0, 0, {}, 0.9}, {1, 1, {}, 0.5}}, data);
  REQUIRE(found.size() == 1);
  CHECK(found[0].image == 1);
  CHECK(found[0].label == 0);
}

TEST_CASE("negatives join the scored split under new ids, without those that have boxes") {
  const Dataset all =
      with_negatives(made::dataset_with_splits({"train", "val"}), three_negatives());
  CHECK(made::file_names(all) == made::Strings{"val/1.jpg", "x.jpg", "y.jpg", "z.jpg"});
  CHECK(all.splits() == made::Strings{"val"});
  CHECK(std::get<int64_t>(all.images[1].id) == 2);
  CHECK(all.notes.at("negatives with boxes or already present, left out") == 1);
}
