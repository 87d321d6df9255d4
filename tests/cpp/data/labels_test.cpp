// Splits, the matching of classes and images, and identity. tests/python has the readers' tests.
#include <doctest/doctest.h>

#include <fstream>

#include "base/digest.hpp"
#include "firesight/base/error.hpp"
#include "firesight/configuration.hpp"
#include "firesight/data/dataset_check.hpp"
#include "firesight/data/splits.hpp"
#include "firesight/detection_times.hpp"
#include "firesight/report.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;
using Names = std::vector<std::string>;

namespace {

constexpr CocoBox kBox{10, 10, 20, 20};

/// An image with one box for each split, named SPLIT/1.jpg.
Dataset with_splits(const Names& splits) {
  Dataset data{{}, "/pictures", {"smoke"}, {1}, {}};
  for (const std::string& split : splits)
    data.images.push_back({data.num_images(), split + "/1.jpg", {}, {}, {{kBox, 0, 400}}, split});
  return data;
}

/// Finds kBox as "smoke" in any image.
struct FixedBox : Detector {
  FixedBox() : Detector({{"smoke"}, {1}}) {}
  [[nodiscard]] Detections predict(const Query&) const override {
    return {{kBox.corners(), 0.9F, 0}};
  }
};

Image blank(const std::filesystem::path&) { return Image(Size{64, 64}); }

int64_t image_of(const Dataset& truth, int id, const std::string& name) {
  return parse_predictions(R"([{"category_id":1,"bbox":[1,1,1,1],"score":1,"image_id":)" +
                               std::to_string(id) + R"(,"file_name":")" + name + "\"}]",
                           truth)
      .at(0)
      .image;
}

}  // namespace

TEST_CASE("no split is both trained on and scored, unless it is the only one") {
  struct Case {
    Names all, trained, scored;
  };
  for (const Case& each : std::vector<Case>{{{"train", "val", "test"}, {"train"}, {"val"}},
                                            {{"test", "train"}, {"train"}, {"test"}},
                                            {{"Training", "valid"}, {"Training"}, {"valid"}},
                                            {{"", "val"}, {""}, {"val"}},
                                            {{"train", "north"}, {"train"}, {"north"}},
                                            {{"test"}, {"test"}, {"test"}}}) {
    CHECK(training_split(with_splits(each.all)).splits() == each.trained);
    CHECK(configure(with_splits(each.all), "sc").splits() == each.trained);
    CHECK(scored_split(with_splits(each.all)).splits() == each.scored);
  }
  CHECK(validation_split(with_splits({"train", "val"})).value().splits() == Names{"val"});
  CHECK_FALSE(validation_split(with_splits({"train", "test"})));
  CHECK_FALSE(validation_split(with_splits({"val"})));
  CHECK_THROWS_AS(training_split(with_splits({"val", "test"})), UsageError);
}

TEST_CASE("scoring a dataset with splits looks at val alone") {
  const Dataset data = with_splits({"train", "test", "val"});
  const std::vector<Prediction> found = predict(FixedBox(), data, blank);
  REQUIRE(found.size() == 1);
  CHECK(found[0].image == 2);
  CHECK(evaluate(data, found).stats[1] == Approx(1));

  const std::vector<Prediction> elsewhere{{0, 0, kBox, 0.9}, {1, 0, kBox, 0.9}};
  const Report missed = report(data, elsewhere);
  CHECK(missed.coco.stats[1] == 0);
  CHECK(missed.positive_images == 1);
  CHECK(missed.misses.at(0).image == 2);
  CHECK(compare(data, elsewhere, found).at(1).second.value == Approx(1));
  CHECK(choose_threshold({{&data, elsewhere}}, 0.5, 0) == 0.5F);
}

TEST_CASE("a class is matched with the category that has boxes, and a lacking one is named") {
  Dataset data = with_splits({""});
  data.class_names = {"smoke", "Smoke", "fire"};
  data.category_ids = {0, 1, 2};
  data.images[0].annotations = {{kBox, 1, 400}};
  const Evaluation alone = evaluate(data, predict(FixedBox(), data, blank));
  CHECK(alone.stats[1] == Approx(1));
  CHECK(alone.notes.empty());

  data.images[0].annotations.push_back({kBox, 2, 400});
  const Evaluation both = evaluate(data, predict(FixedBox(), data, blank));
  CHECK(both.stats[1] == Approx(0.5));
  REQUIRE(both.notes.size() == 1);
  CHECK(both.notes.begin()->first.starts_with("boxes of \"fire\""));
}

TEST_CASE("a row of results goes to the picture that it names") {
  Dataset data = with_splits({"train", "val", "val"});
  data.images[2].file_name = "val/2.jpg";
  CHECK(image_of(data, 0, "2.jpg") == 2);
  CHECK(image_of(data, 77, R"(C:\\copy\\val\\1.jpg)") == 1);
  CHECK(image_of(data, 1, "1.jpg") == 1);
  CHECK(image_of(data, 2, "2.png") == 2);
  CHECK_THROWS_WITH(image_of(data, 2, "1.jpg"), Contains("may mean train/1.jpg or val/1.jpg"));
  CHECK_THROWS_WITH(image_of(data, 2, "3.jpg"), Contains("3.jpg is not among"));
  CHECK_THROWS_WITH(image_of(data.subset("val"), 1, "train/1.jpg"), Contains("is not among"));
}

TEST_CASE("a digest follows the bytes and the labels, and not the folder") {
  CHECK(digest("") == "99aa06d3014798d86001c324468d497f");  // from xxHash's own tests
  const Scratch here;
  const Scratch there;
  const std::string bytes(200'000, 'x');
  const auto of = [&](const Scratch& folder, const std::string& picture, bool crowd) {
    Dataset data = with_splits({"."});
    data.image_folder = folder.path;
    data.images[0].annotations[0].crowd = crowd;
    std::ofstream(folder.path / "1.jpg") << picture;
    return content_digest({&data});
  };
  const std::string first = of(here, bytes, false);
  CHECK(digest_file(here.path / "1.jpg") == digest(bytes));
  CHECK(of(there, bytes, false) == first);
  CHECK(of(here, bytes.substr(1) + 'y', false) != first);
  CHECK(of(here, bytes, true) != first);
}

TEST_CASE("a fire's folder holds one fire") {
  const auto frames = [](const Names& names) {
    const Scratch folder;
    for (const std::string& name : names) {
      std::filesystem::create_directories((folder.path / name).parent_path());
      std::ofstream(folder.path / name) << "a picture";
    }
    return fire_frames(folder.path).size();
  };
  const std::string first = "1465065600_+00000.jpg";
  CHECK(frames({first, "1465065540_-00060.jpg", "@eaDir/small.jpg", "timelapse.mp4"}) == 2);
  for (const char* other : {"b/1465065660_+00060.jpg", "east_1465065660_+00060.jpg",
                            "1465165660_+00060.jpg", "1465065900_+00000.jpg"})
    CHECK_THROWS_WITH(frames({first, other}), Contains("several sequences"));
  CHECK_THROWS_WITH(frames({first, "IMG_0042.jpg"}), Contains("IMG_0042.jpg: its name must"));
  CHECK_THROWS_WITH(frames({"1465065540_-00060.jpg"}), Contains("no frame from ignition on"));
}
