#include "firesight/data/dataset.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "scratch.hpp"

using namespace firesight;
using doctest::Contains;

namespace {

/// One image with the id 1, one category with the id 3, and one box.
std::string coco_text(const std::string& box, const std::string& image = "1",
                      const std::string& category = "3") {
  return R"({"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 3}], )"
         R"("annotations": [{"id": 1, "image_id": )" +
         image + R"(, "category_id": )" + category + R"(, "bbox": )" + box + "}]}";
}

int64_t image_of(const Dataset& truth, int id, const std::string& name) {
  return parse_predictions(R"([{"category_id":1,"bbox":[1,1,1,1],"score":1,"image_id":)" +
                               std::to_string(id) + R"(,"file_name":")" + name + "\"}]",
                           truth)
      .at(0)
      .image;
}

}  // namespace

TEST_CASE("a COCO box has a corner and a size") {
  const CocoBox box = CocoBox::from({1, 2, 5, 9});
  CHECK(std::array{box.x, box.y, box.width, box.height} == std::array{1.0, 2.0, 4.0, 7.0});
  CHECK(box.corners() == Box{1, 2, 5, 9});
}

TEST_CASE("placeholders are told in either case") {
  for (const char* name : {"N/A", "n/a", "Dummy"}) CHECK(is_placeholder(name));
  for (const char* name : {"smoke", "dummy2", ""}) CHECK_FALSE(is_placeholder(name));
}

TEST_CASE("a dataset tells its counts, splits, ids and labels") {
  Dataset data = made::dataset_with_splits({"test", "val", "", "train", "val"});
  data.images[4].id = "77";
  CHECK(data.num_images() == 5);
  CHECK(data.num_boxes() == 5);
  CHECK(data.splits() == made::Strings{"train", "val", "", "test"});
  CHECK(made::file_names(data.subset("val")) == made::Strings(2, "val/1.jpg"));
  CHECK_THROWS_WITH_AS((void)data.subset("dev"), Contains("no split \"dev\""), UsageError);
  CHECK(data.next_image_id() == 4);
  CHECK(data.labels_for({"fire", "Smoke"}) == std::vector<std::optional<int>>{std::nullopt, 0});
  CHECK_THROWS_WITH_AS((void)data.labels_for({"fire"}), Contains("named fire"), UsageError);
  CHECK(Dataset{}.num_boxes() == 0);
  CHECK(Dataset{}.splits().empty());
  CHECK(Dataset{}.next_image_id() == 1);
}

TEST_CASE("an image lies in its own folder, or else in the dataset's") {
  Dataset data = made::dataset_of({"a.jpg", "b.jpg"});
  data.images[1].folder = "/other";
  CHECK(data.path_of(data.images[0]) == "/pictures/a.jpg");
  data.image_folder.clear();
  CHECK(data.has_path(data.images[1]));
  CHECK(data.path_of(data.images[1]) == "/other/b.jpg");
  CHECK_FALSE(data.has_path(data.images[0]));
  CHECK_THROWS_WITH_AS((void)data.path_of(data.images[0]), Contains("name the folder"), Error);
}

TEST_CASE("COCO text gives classes by ascending id, and keeps the fields that it does not know") {
  const Dataset data = parse_coco(R"({
    "annotations": [{"image_id": "1", "category_id": 7, "bbox": [1, 2, 3, 4], "iscrowd": 1},
                    {"image_id": "1", "category_id": 2, "bbox": [0, 0, 9, 9], "area": 50}],
    "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48, "camera": 5},
               {"id": "1", "file_name": "b.jpg", "scene": "ridge", "split": "val"}],
    "categories": [{"id": 7, "name": "fire"}, {"id": 2, "name": "smoke"}]})");
  CHECK(data.class_names == made::Strings{"smoke", "fire"});
  CHECK(data.category_ids == std::vector<int64_t>{2, 7});
  const LabelledImage& first = data.images.at(0);
  CHECK(first.annotations.empty());
  CHECK(first.size == Size{64, 48});
  CHECK(first.extra == R"(,"camera":5)");
  CHECK(first.group() == "a.jpg");
  const LabelledImage& second = data.images.at(1);
  CHECK(second.group() == "ridge");
  CHECK(second.split == "val");
  const Annotation& crowd = second.annotations.at(0);
  CHECK(crowd.box.corners() == Box{1, 2, 4, 6});
  CHECK(crowd.label == 1);
  CHECK(crowd.area == 12);
  CHECK(crowd.crowd);
  CHECK(second.annotations.at(1).area == 50);
  CHECK(parse_coco(R"({"images": []})").num_images() == 0);
}

TEST_CASE("a bad COCO file is named with its cause") {
  const Scratch folder;
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  for (const auto& [text, cause] : std::vector<std::pair<std::string, const char*>>{
           {coco_text("[20, 20, -5, 10]"), "annotations[0] (id 1)"},
           {coco_text("[20, 20, -5, 10]"), "-5 x 10"},
           {coco_text("[1, 2, 3]"), "must be [x, y, width, height]"},
           {coco_text(R"([1, 2, "N/A", 4])"), R"(must hold numbers, but has "N/A")"},
           {coco_text("[1, 2, 3, 4]", R"("1")"), R"(no image has the id "1")"},
           {coco_text("[1, 2, 3, 4]", "1", "1"), "no category has the id 1"},
           {coco_text("[NaN, NaN, NaN, NaN]"), "line 1, column"},
           {coco_text("[1, 2, 3, 4]").substr(0, 50), "parse error"},
           {deep, "nested more than 1,000 levels"},
           {R"({"images": [)" + deep + "]}", "nested more than 1,000 levels"},
           {"[]", "not a COCO annotation file"},
           {R"({"images": [[]]})", "images[0]"},
           {"", "parse error"}}) {
    const auto path = made::put_file(folder.path / "bad.json", text);
    CHECK_THROWS_WITH_AS(load_dataset(path), Contains("bad.json: "), Error);
    const Contains expected(cause);
    CHECK_THROWS_WITH(load_dataset(path), expected);
  }
}

TEST_CASE("the images of a COCO file are found nearby, but never guessed") {
  const Scratch folder;
  const auto path =
      made::put_file(folder.path / "annotations/instances.json", coco_text("[1, 2, 3, 4]"));
  const auto picture = [&](const std::filesystem::path& images) {
    const Dataset data = load_dataset(path, images);
    return data.path_of(data.images.at(0));
  };
  const auto first = made::put_file(folder.path / "train2017/a.jpg", "");
  CHECK(picture({}) == first);
  const auto second = made::put_file(folder.path / "val2017/a.jpg", "");
  CHECK_THROWS_WITH_AS(picture({}), Contains("name the folder"), Error);
  CHECK(picture(folder.path / "val2017") == second);
}

TEST_CASE("a CSV file has a row for each box, and a blank one for an empty image") {
  const Scratch folder;
  const Dataset data =
      load_dataset(made::put_file(folder.path / "boxes.csv",
                                  "filename,class,xmin,ymin,xmax,ymax\na.jpg,smoke,2,3,12,23\nb."
                                  "jpg,,,,,\na.jpg,fire,5,5,9,9\n"));
  CHECK(made::file_names(data) == made::Strings{"a.jpg", "b.jpg"});
  CHECK(data.class_names == made::Strings{"smoke", "fire"});
  CHECK(data.num_boxes() == 2);
  CHECK(data.images.at(0).annotations.at(0).box.corners() == Box{2, 3, 12, 23});
  CHECK_THROWS_WITH_AS(load_dataset(folder.path / "none.csv"), Contains("none.csv"), Error);
}

TEST_CASE("a frame's name gives away its video") {
  for (const char* name :
       {"a/ridge_FR-12.jpg", "ridge_SS-3.png", "ridge_frame12.jpg", "ridge_1465065600_+00060.jpg",
        "ridge_jpg.rf.0123456789abcdef0123456789abcdef.jpg"})
    CHECK(video_of(name) == "ridge");
  CHECK(video_of("fire7/1465065600_-00060.jpg") == "fire7/");
  CHECK(video_of("IMG_0042.jpg").empty());
  CHECK(video_of("").empty());
}

TEST_CASE("a scene is the given one, else the video, else the camera's day") {
  Dataset data =
      made::dataset_of({"v_FR-1.jpg", "v_FR-2.jpg", "a_20160604_0100.jpg", "a_20160604_2300.jpg",
                        "a_20160605_0100.jpg", "b_20160604_0100.jpg"});
  data.images[0].scene = "given";
  const std::vector<LabelledImage> videos = with_scenes(data).images;
  CHECK(videos[0].scene == "given");
  CHECK(videos[1].scene == "v");
  CHECK(videos[2].scene.empty());
  const std::vector<LabelledImage> days = with_camera_days(data).images;
  CHECK(days[1].scene == "v");
  CHECK(days[2].scene == days[3].scene);
  CHECK(days[2].scene != days[4].scene);
  CHECK(days[2].scene != days[5].scene);
}

TEST_CASE("holding out keeps scenes whole and loses no image") {
  Dataset data = made::dataset_of({"0", "1", "2", "3", "4", "5", "6"}, 3);
  for (int i = 0; i < 3; ++i) data.images[i].scene = "fire";
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const auto [kept, held_out] = hold_out(data, 0.3, seed);
    CHECK(kept.num_images() + held_out.num_images() == 7);
    CHECK(held_out.num_images() >= 3);
    CHECK(kept.num_boxes() % 3 == 0);
  }
  const Split named = hold_out(data, std::set<std::string>{"fire", "5"});
  CHECK(made::file_names(named.kept) == made::Strings{"3", "4", "6"});
  CHECK(made::file_names(named.held_out) == made::Strings{"0", "1", "2", "5"});
  CHECK(hold_out(data, 0.99, 0).kept.num_images() > 0);
  CHECK_THROWS_AS(hold_out(data, 1, 0), UsageError);
}

TEST_CASE("a split keeps a video on one side, and fails where there is only one") {
  const Dataset data = made::dataset_of({"a_FR-1.jpg", "b_FR-1.jpg", "a_FR-2.jpg", "b_FR-2.jpg"});
  std::set<made::Strings> held;
  for (uint64_t seed = 0; seed < 10; ++seed)
    held.insert(made::file_names(split_dataset(data, 0.2, seed).held_out));
  CHECK(held == std::set{made::Strings{"a_FR-1.jpg", "a_FR-2.jpg"},
                         made::Strings{"b_FR-1.jpg", "b_FR-2.jpg"}});
  CHECK(split_dataset(data, 0.2, 0, /*by_scene=*/false).held_out.num_images() == 1);
  CHECK_THROWS_WITH_AS(split_dataset(made::dataset_of({"a_FR-1.jpg", "a_FR-2.jpg"})),
                       Contains("nothing can be set aside"), Error);
  CHECK_THROWS_AS(split_dataset(made::dataset_of({})), Error);
}

TEST_CASE("a split keeps a camera's day together, unless there is only one") {
  const auto split = [](int days) {
    made::Strings names(size_t{20} * days);
    for (int i = 0; i < 20 * days; ++i)
      names[i] =
          "ridge_" + std::to_string(1'700'010'000 + 86400 * (i / 20) + 60 * (i % 20)) + ".jpg";
    return split_dataset(made::dataset_of(names));
  };
  const auto days_in = [](const Dataset& part) {
    std::set<int64_t> days;
    for (const LabelledImage& image : part.images) days.insert(std::get<int64_t>(image.id) / 20);
    return days;
  };
  const Split five = split(5);
  CHECK(days_in(five.kept).size() == 4);
  REQUIRE(days_in(five.held_out).size() == 1);
  CHECK_FALSE(days_in(five.kept).contains(*days_in(five.held_out).begin()));
  CHECK(split(1).kept.num_images() == 16);
  CHECK(split(1).held_out.num_images() == 4);
}

TEST_CASE("a results file is read against the truth's ids") {
  const Scratch folder;
  const Dataset truth = made::dataset_of({"a.jpg", "b.jpg"});
  const auto load = [&](const std::string& text) {
    return load_predictions(made::put_file(folder.path / "r.json", text), truth);
  };
  const Prediction found =
      load(R"([{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.25}])").at(0);
  CHECK(found.image == 1);
  CHECK(found.label == 0);
  CHECK(found.box.corners() == Box{1, 2, 4, 6});
  CHECK(found.score == 0.25);
  CHECK(load("[]").empty());
  CHECK_THROWS_WITH_AS(load(R"([{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}])"),
                       Contains(R"(r.json: results[0]: "score" is missing)"), Error);
  CHECK_THROWS_WITH_AS(load(R"([{"category_id": 9}])"), Contains("no category has the id 9"),
                       Error);
}

TEST_CASE("a row of results goes to the picture that it names") {
  Dataset data = made::dataset_with_splits({"train", "val", "val"});
  data.images[2].file_name = "val/2.jpg";
  CHECK(image_of(data, 0, "2.jpg") == 2);
  CHECK(image_of(data, 77, R"(C:\\copy\\val\\1.jpg)") == 1);
  CHECK(image_of(data, 1, "1.jpg") == 1);
  CHECK(image_of(data, 2, "2.png") == 2);
  CHECK_THROWS_WITH(image_of(data, 2, "1.jpg"), Contains("may mean train/1.jpg or val/1.jpg"));
  CHECK_THROWS_WITH(image_of(data, 2, "3.jpg"), Contains("3.jpg is not among"));
  CHECK_THROWS_WITH(image_of(data.subset("val"), 1, "train/1.jpg"), Contains("is not among"));
}
