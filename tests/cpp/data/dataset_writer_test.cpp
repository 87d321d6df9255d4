#include "firesight/data/dataset_writer.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/base/file.hpp"
#include "made_datasets.hpp"
#include "made_images.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Approx;
using doctest::Contains;

TEST_CASE("labels and pictures come back from every format") {
  const Scratch folder;
  Dataset data = made::dataset_of({"a.png", "b.png"});
  data.image_folder = folder.path;
  data.class_names = {"smoke", "fire"};
  data.category_ids = {1, 2};
  data.images[0].annotations = {{{1, 0, 2, 3}, 1, 6}};
  for (LabelledImage& image : data.images) {
    image.size = {5, 3};
    made::put_file(data.path_of(image), made::tiny_png());
  }
  for (const std::string format : {"coco", "yolo", "voc"}) {
    CAPTURE(format);
    const std::filesystem::path saved = folder.path / format;
    CHECK(save_dataset(data, saved, format).empty());
    const Dataset back = load_dataset(format == "coco" ? saved / "annotations.json" : saved);
    REQUIRE(back.num_images() == 2);
    CHECK(back.num_boxes() == 1);
    const Annotation& box = back.images[0].annotations.at(0);
    CHECK(iou(box.box.corners(), {1, 0, 3, 3}) == Approx(1));
    CHECK(back.class_names.at(box.label) == "fire");
    CHECK(read_file(back.path_of(back.images[1]), 999) == made::tiny_png());
    CHECK_THROWS_WITH_AS(save_dataset(data, saved, format), Contains("overwritten"), UsageError);
  }
  CHECK(read_file(folder.path / "yolo/labels/train/a.txt", 999) ==
        "1 0.4000000000 0.5000000000 0.4000000000 1.0000000000\n");

  save_dataset(data, folder.path / "labels/alone.json");
  CHECK(made::file_names(load_dataset(folder.path / "labels/alone.json")) ==
        made::Strings{"../a.png", "../b.png"});
}

TEST_CASE("what a format cannot hold is counted, and a wrong call writes nothing") {
  const Scratch folder;
  Dataset data = made::dataset_of({"a.jpg", "b/a.jpg"}, 1);
  data.image_folder = folder.path;
  data.images[0].annotations[0].crowd = true;
  CHECK_THROWS_AS(save_dataset(data, folder.path / "set", "tfrecord"), UsageError);
  CHECK_THROWS_AS(save_dataset(data, folder.path / "set.json", "yolo"), UsageError);
  CHECK(folder.files() == 0);
  CHECK(save_dataset(data, folder.path / "set", "yolo") ==
        Notes{{"crowd regions, written as ordinary boxes", 1},
              {"images not found, so written as labels alone", 2},
              {"images renamed", 1}});
}

TEST_CASE("a collage is drawn by the caller's writer, and needs a folder") {
  const Scratch folder;
  Dataset data = made::dataset_of({"collage.jpg"});
  data.image_folder = folder.path;
  data.images[0].parts = made::dataset_of(made::Strings(4, "part.jpg")).images;
  made::put_file(folder.path / "part.jpg");
  save_dataset(data, folder.path / "set", "coco",
               [](const Dataset&, const LabelledImage& collage, const std::filesystem::path& path) {
                 made::put_file(path, std::to_string(collage.parts.size()) + " parts");
               });
  CHECK(read_file(folder.path / "set/images/collage.jpg", 99) == "4 parts");
  CHECK_THROWS_AS(save_dataset(data, folder.path / "set.json"), UsageError);
}
