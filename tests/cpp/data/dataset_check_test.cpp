#include "firesight/data/dataset_check.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "base/digest.hpp"
#include "firesight/base/error.hpp"
#include "made_datasets.hpp"
#include "made_frames.hpp"
#include "scratch.hpp"

using namespace firesight;

namespace {

made::Strings problems_of(const SetSummary& set) {
  made::Strings problems;
  for (const Problem& each : set.problems) problems.push_back(each.file + ": " + each.kind);
  return problems;
}

}  // namespace

TEST_CASE("a digest follows the bytes and the labels, and not the folder") {
  CHECK(digest("") == "99aa06d3014798d86001c324468d497f");  // from xxHash's own tests
  const Scratch here;
  const Scratch there;
  const std::string bytes(200'000, 'x');
  const auto of = [&](const Scratch& folder, const std::string& picture, bool crowd) {
    Dataset data = made::dataset_with_splits({"."});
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

TEST_CASE("a fingerprint follows names, boxes and classes, and not the folder") {
  const auto after = [](const std::function<void(Dataset&)>& change) {
    Dataset data = made::dataset_of({"a.jpg"}, 1);
    change(data);
    return fingerprint({&data});
  };
  const std::string first = after([](Dataset&) {});
  CHECK(after([](Dataset& data) { data.image_folder = "/moved"; }) == first);
  CHECK(after([](Dataset& data) { data.images[0].file_name = "b.jpg"; }) != first);
  CHECK(after([](Dataset& data) { data.images[0].annotations[0].box.x += 1e-9; }) != first);
  CHECK(after([](Dataset& data) { data.class_names = {"fire"}; }) != first);
}

TEST_CASE("a check counts a set and names each fault of its labels") {
  Dataset data = made::dataset_of({"v_FR-1.jpg", "v_FR-2.jpg", "b.jpg", "b.jpg"}, 1);
  data.images[1].annotations = {{made::kLabelBox, 0, 400},
                                {made::kLabelBox, 0, 400},
                                {{30, 0, 40, 40}, 0, 1600},
                                {{5, 5, 0, 9}, 0, 0}};
  const SetSummary set = check_datasets({data}).sets.at(0);
  CHECK(set.images == 4);
  CHECK(set.empty_images == 2);
  CHECK(set.scenes == 2);
  CHECK(set.boxes == 5);
  CHECK(set.boxes_by_class.at("smoke") == 5);
  CHECK(set.boxes_by_size == std::array<int64_t, 3>{4, 1, 0});
  CHECK(set.image_sizes.at("64x48") == 4);
  CHECK(problems_of(set) == made::Strings{"v_FR-2.jpg: repeated box",
                                          "v_FR-2.jpg: box outside the image",
                                          "v_FR-2.jpg: box without area", "b.jpg: repeated image"});
  CHECK(check_datasets({made::dataset_of({})}).sets.at(0).images == 0);
}

TEST_CASE("a check opens the pictures, and finds leaks by name, by video and by look") {
  const Scratch folder;
  const std::map<std::string, unsigned> views{
      {"a.jpg", 1}, {"v_FR-1.jpg", 2}, {"v_FR-9.jpg", 3}, {"copy.jpg", 1}};
  Dataset data = made::dataset_of(
      {"a.jpg", "v_FR-1.jpg", "gone.jpg", "v_FR-9.jpg", "copy.jpg", "gone.jpg", "bad.jpg"});
  data.image_folder = folder.path;
  for (int i = 0; i < 7; ++i) {
    LabelledImage& image = data.images[i];
    image.split = i < 3 ? "train" : "val";
    if (i > 0) image.size = made::kSize;
    if (image.file_name != "gone.jpg") made::put_file(data.path_of(image));
  }
  const DataCheck check = check_datasets({data}, [&](const std::filesystem::path& path) {
    if (!views.contains(path.filename())) throw Error("damaged");
    return made::ground(views.at(path.filename()));
  });
  REQUIRE(check.sets.size() == 2);
  CHECK(problems_of(check.sets[0]) ==
        made::Strings{"a.jpg: wrong size", "gone.jpg: missing image"});
  CHECK(problems_of(check.sets[1]) ==
        made::Strings{"gone.jpg: missing image", "bad.jpg: unreadable image"});
  std::vector<made::Strings> leaks;
  for (const Leak& leak : check.leaks) {
    CHECK(leak.first == "set.json (train)");
    for (const auto& [file, match] : leak.files) leaks.push_back({leak.kind, file, match});
  }
  CHECK(leaks == std::vector<made::Strings>{{"file", "gone.jpg", "gone.jpg"},
                                            {"video", "v_FR-9.jpg", "v_FR-1.jpg"},
                                            {"look", "copy.jpg", "a.jpg"}});
}
