#include "data/readers.hpp"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <numbers>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/url.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

fs::path find_image_folder(const Dataset& data) {
  std::error_code ignored;
  // Splits often number their files alike, so a folder must hold both the first and the last.
  const auto holds_images = [&](const fs::path& folder) {
    return data.images.empty() ||
           (fs::is_regular_file(folder / data.images.front().file_name, ignored) &&
            fs::is_regular_file(folder / data.images.back().file_name, ignored));
  };
  const fs::path home = fs::absolute(data.source).lexically_normal().parent_path();
  for (const fs::path& folder : {home, home / data.source.stem()}) {
    if (holds_images(folder)) return folder;
  }
  for (const fs::path& parent : {home, home.parent_path()}) {
    std::vector<fs::path> found;
    for (const auto& entry : fs::directory_iterator(parent, ignored)) {
      if (entry.is_directory(ignored) && holds_images(entry)) found.push_back(entry);
    }
    if (!found.empty()) return found.size() == 1 ? found.front() : fs::path();
  }
  return {};
}

/// Text that was pasted from a web page has no-break spaces.
std::string plain_name(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const bool space = name.starts_with("\u00A0");
    plain += space ? ' ' : name.front();
    name.remove_prefix(space ? 2 : 1);
  }
  return lower(trim(plain));
}

/// Labels that are not read would turn their pictures into empty ones, so any doubt is an error.
Dataset read_folder(const fs::path& folder, const fs::path& images) {
  const std::vector<fs::path> files = list_files(folder);
  std::vector<fs::path> yaml;
  std::vector<fs::path> lists;
  for (const fs::path& path : files) {
    if (is_yaml(path) && path.lexically_relative(folder) == path.filename()) yaml.push_back(path);
    if ((has_extension(path, ".json") || has_extension(path, ".csv")) &&
        path.filename() != kSidecarName)
      lists.push_back(path);
  }
  if (yaml.size() == 1 && images.empty()) return load_dataset(yaml.front());
  if (std::ranges::any_of(files, [](const fs::path& path) { return has_extension(path, ".xml"); }))
    return read_voc_folder(folder, files, images);
  std::set<fs::path> stems;
  for (const fs::path& path : files) {
    if (has_picture_name(path)) stems.insert(path.stem());
  }
  const auto labels_a_picture = [&](const fs::path& path) {
    return has_extension(path, ".txt") && stems.contains(path.stem());
  };
  if (lists.empty() || std::ranges::any_of(files, labels_a_picture))
    return read_yolo_folder(folder, images);
  if (lists.size() > 1)
    fail("{}: it holds {} JSON or CSV files, such as {}; name one", folder.string(), lists.size(),
         lists.front().string());
  return load_dataset(lists.front(), images);
}

}  // namespace

Dataset load_dataset(const fs::path& path, const fs::path& images) {
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  if (folder || is_yaml(path)) {
    if (!folder && !images.empty())
      fail<UsageError>("{}: it names its own image folders", redact(path.string()));
    Dataset data = folder ? read_folder(path, images) : read_yolo_yaml(path);
    if (data.source.empty()) data.source = path;
    return data;
  }
  if (has_extension(path, ".xml") || has_extension(path, ".txt")) {
    fail<UsageError>("{}: for VOC or YOLO labels, name their folder", redact(path.string()));
  }
  Dataset data;
  if (is_table(path)) {
    data = read_box_csv(path);
  } else {
    std::string bytes = read_file(path, kMaxJsonBytes);
    data = naming(path.string(), [&] { return parse_coco(std::move(bytes)); });
  }
  data.source = path;
  data.image_folder = images.empty() ? find_image_folder(data) : images;
  return data;
}

bool has_extension(const fs::path& path, std::string_view extension) {
  return lower(path.extension().string()) == extension;
}

bool is_yaml(const fs::path& path) {
  return has_extension(path, ".yaml") || has_extension(path, ".yml");
}

bool is_table(const fs::path& path) {
  return has_extension(path, ".csv") || has_extension(path, ".tsv");
}

std::string split_named(std::string_view word) {
  std::string name = lower(word);
  // CVAT's folders for Darknet are called obj_Train_data and so on.
  if (name.size() > 9 && name.starts_with("obj_") && name.ends_with("_data"))
    name = name.substr(4, name.size() - 9);
  if (name == "training") return "train";
  if (name == "testing") return "test";
  if (name == "valid" || name == "validation") return "val";
  return name == "train" || name == "val" || name == "test" ? name : "";
}

std::string split_of(const fs::path& relative) {
  std::string split;
  for (const fs::path& part : relative.parent_path()) {
    if (const std::string named = split_named(part.string()); !named.empty()) split = named;
  }
  return split;
}

TypedClasses::TypedClasses(Dataset& data) : data_(data) {
  for (int label = 0; label < std::ssize(data.class_names); ++label) {
    exact_.emplace(data.class_names[label], label);
    alike_[plain_name(data.class_names[label])] = label;
  }
}

int TypedClasses::label_for(const std::string& name) {
  constexpr int kMaxClasses = 10'000;
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  check_utf8(name, "the class");
  const auto next = static_cast<int>(data_.class_names.size());
  const auto [found, added] = alike_.emplace(plain_name(name), next);
  if (added) {
    if (next >= kMaxClasses) fail("there are more than {} classes", kMaxClasses);
    data_.category_ids.push_back(next == 0 ? 1 : data_.category_ids.back() + 1);
    data_.class_names.push_back(name);
  }
  return exact_[name] = found->second;
}

void check_utf8(std::string_view text, const char* what) {
  if (!simdjson::validate_utf8(text))
    fail("{} \"{}\" is in another encoding; save the file as UTF-8", what, printable(text, 40));
}

CocoBox checked(const CocoBox& box) {
  constexpr double kFarthest = 1e9;
  for (const double value : {box.x, box.y, box.width, box.height}) {
    if (std::abs(value) > kFarthest) fail("a box of {:g} pixels fits no picture", value);
  }
  return box;
}

CocoBox box_from_corners(double x1, double y1, double x2, double y2) {
  if (x2 < x1 || y2 < y1)
    fail("the corners ({}, {}) and ({}, {}) are out of order; are the last two a size?", x1, y1, x2,
         y2);
  return checked({x1, y1, x2 - x1, y2 - y1});
}

CocoBox rotated_hull(const CocoBox& box, double degrees, Size image) {
  const double cos = std::abs(std::cos(degrees * std::numbers::pi / 180));
  const double sin = std::abs(std::sin(degrees * std::numbers::pi / 180));
  const auto span = [](double centre, double length, int side) {
    const auto cut = [&](double at) { return side > 0 ? std::clamp<double>(at, 0, side) : at; };
    return std::pair{cut(centre - length / 2), cut(centre + length / 2)};
  };
  const auto [x1, x2] =
      span(box.x + box.width / 2, box.width * cos + box.height * sin, image.width);
  const auto [y1, y2] =
      span(box.y + box.height / 2, box.width * sin + box.height * cos, image.height);
  return box_from_corners(x1, y1, x2, y2);
}

void note_crowds(Dataset& data) {
  int64_t crowds = 0;
  for (const LabelledImage& image : data.images)
    crowds += std::ranges::count_if(image.annotations, &Annotation::crowd);
  if (crowds > 0) data.notes["crowd regions, neither trained on nor scored"] = crowds;
}

void check_labelled_size(const Dataset& data, const LabelledImage& image, bool to_shares,
                         Notes& notes) {
  if (image.size == Size{}) return;
  Size upright;
  try {
    upright = read_image_size(data.path_of(image));
  } catch (const Error&) {
    ++notes["pictures whose size cannot be read"];
    return;
  }
  if (upright == image.size) return;
  // Shares stay true when a picture is scaled, but nothing says which way up the boxes were drawn.
  const bool turned =
      int64_t{upright.width - upright.height} * (image.size.width - image.size.height) < 0;
  if (to_shares && turned && !image.annotations.empty()) {
    fail(
        "{}: upright, it is {} x {} pixels, but {} labels it as {} x {}. If its boxes were drawn "
        "on the upright picture, as in Label Studio, correct that size",
        data.path_of(image).string(), upright.width, upright.height, data.source.string(),
        image.size.width, image.size.height);
  }
  ++notes["pictures whose upright size is not that of their labels"];
}

std::optional<Dataset> read_sidecar(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(folder / kSidecarName, ignored)) return std::nullopt;
  return load_dataset(folder / kSidecarName, folder);
}

void apply_sidecar(const Dataset& sidecar, Dataset& data) {
  if (sidecar.class_names == data.class_names) {
    data.category_ids = sidecar.category_ids;
    data.category_extras = sidecar.category_extras;
  }
  data.extra = sidecar.extra;
  std::map<std::string, const LabelledImage*> known;
  for (const LabelledImage& image : sidecar.images)
    known[fs::path(image.file_name).filename()] = &image;
  std::vector<LabelledImage*> added;
  std::set<ImageId> ids;
  for (LabelledImage& image : data.images) {
    const auto found = known.find(fs::path(image.file_name).filename());
    if (found == known.end() || !ids.insert(found->second->id).second) {
      added.push_back(&image);
      continue;
    }
    std::tie(image.id, image.scene, image.extra) =
        std::tie(found->second->id, found->second->scene, found->second->extra);
    // YOLO has no place for a split of another name, so those images lie with "train".
    if (split_named(found->second->split).empty() && image.split == "train")
      image.split = found->second->split;
  }
  int64_t next = sidecar.next_image_id();
  for (LabelledImage* image : added) image->id = next++;
}

}  // namespace firesight
