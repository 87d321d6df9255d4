// YOLO: beside each picture, or under labels/ in place of images/, a text file with a line for each
// box: its class, and its centre and size in shares of the picture.
#include <yaml-cpp/yaml.h>

#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "data/readers.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/image_header.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr double kSlack = 0.05;  // by which a share may pass 0 or 1
constexpr int kMaxClassId = 100'000;
constexpr int64_t kMaxYamlBytes = 1 << 20;  // yaml-cpp takes up to 300 times a file's size
constexpr size_t kMaxNameBytes = 1000;      // an alias repeats one at no cost

using Names = std::map<int64_t, std::string>;

struct Line {
  int id = 0;
  CocoBox box;  ///< In shares. An outline gives its hull.
  bool outline = false, may_be_keypoints = false;
};

/// Whether a box is followed by points that lie in it, each of `step` numbers. A third number says
/// whether a point is visible.
bool fits_keypoints(const std::vector<double>& numbers, size_t step) {
  if (numbers.size() <= 5 || (numbers.size() - 5) % step != 0) return false;
  for (size_t i = 5; i < numbers.size(); i += step) {
    const bool absent = numbers[i] == 0 && numbers[i + 1] == 0;
    const bool inside = std::abs(numbers[i] - numbers[1]) <= numbers[3] / 2 + kSlack &&
                        std::abs(numbers[i + 1] - numbers[2]) <= numbers[4] / 2 + kSlack;
    const double visible = step == 3 ? numbers[i + 2] : 0;
    if (!(absent || inside) || (visible != 0 && visible != 1 && visible != 2)) return false;
  }
  return true;
}

/// `keypoint_numbers` follow each box, by the YAML file. It is unset where there is no such file.
Line parse_line(std::string_view line, std::optional<size_t> keypoint_numbers) {
  std::vector<double> numbers;
  std::istringstream words{std::string(line)};
  for (std::string word; words >> word;) {
    const std::optional<double> value = parse_number(word);
    if (!value)
      fail("\"{}\" is not a number; a line is: class x y width height", printable(word, 40));
    numbers.push_back(*value);
  }
  if (keypoint_numbers > 0U && numbers.size() > 5) {
    if (numbers.size() != 5 + *keypoint_numbers)
      fail("it has {} numbers, but kpt_shape asks for {}", numbers.size(), 5 + *keypoint_numbers);
    numbers.resize(5);
  }
  // No outline has a 2 in it, or half a point.
  if (fits_keypoints(numbers, 3) &&
      (numbers.size() % 2 == 0 || std::count(numbers.begin() + 5, numbers.end(), 2.0) > 0))
    numbers.resize(5);
  for (size_t i = 1; i < numbers.size(); ++i) {
    if (std::abs(numbers[i] - 0.5) > 0.5 + kSlack)
      fail("{} is not from 0 to 1; YOLO's numbers are shares of the picture, not pixels",
           numbers[i]);
  }
  if (numbers.size() < 5 || numbers.size() % 2 == 0)
    fail("it has {} numbers; a line is: class x y width height", numbers.size());
  const double id = numbers[0];
  if (id < 0 || id > kMaxClassId || id != std::floor(id))
    fail("the class must be a whole number, not {}", id);
  if (numbers.size() == 5) {
    if (numbers[3] < 0 || numbers[4] < 0) fail("the box's size is negative");
    return {static_cast<int>(id),
            {numbers[1] - numbers[3] / 2, numbers[2] - numbers[4] / 2, numbers[3], numbers[4]}};
  }
  std::array<double, 2> low{2, 2};
  std::array<double, 2> high{-1, -1};
  for (size_t i = 1; i < numbers.size(); ++i) {
    low[i % 2] = std::min(low[i % 2], numbers[i]);
    high[i % 2] = std::max(high[i % 2], numbers[i]);
  }
  return {static_cast<int>(id), box_from_corners(low[1], low[0], high[1], high[0]), true,
          !keypoint_numbers && (fits_keypoints(numbers, 2) || fits_keypoints(numbers, 3))};
}

/// The label file's path without its extension, were the picture under images/.
fs::path label_stem(const fs::path& picture, const char* labels = "labels") {
  std::vector<fs::path> parts(picture.begin(), picture.end());
  const auto images = std::find_if(parts.rbegin() + 1, parts.rend(), [](const fs::path& part) {
    return lower(part.string()) == "images";
  });
  if (images != parts.rend()) *images = labels;
  fs::path path;
  for (const fs::path& part : parts) path /= part;
  return path.replace_extension();
}

/// The files in the folder that stands to this one as labels/ does to images/.
std::vector<fs::path> twin_files(const fs::path& folder) {
  for (const char* labels : {"labels", "Labels", "LABELS"}) {
    const fs::path twin = label_stem(folder / "any", labels).parent_path();
    if (std::error_code ignored; twin != folder && fs::is_directory(twin, ignored))
      return list_files(twin);
  }
  return {};
}

bool lists_classes(const fs::path& path) {
  return lower(path.filename().string()) == "classes.txt" || has_extension(path, ".names");
}

/// Whether a text file that has no picture is there for people, or lists a split.
bool is_note(const fs::path& path) {
  const std::string name = lower(path.stem().string());
  return name.starts_with("readme") || name.starts_with("license") || !split_named(name).empty();
}

class YoloReader {
 public:
  YoloReader(const fs::path& root, Names names, std::optional<size_t> keypoint_numbers = {})
      : names_(std::move(names)),
        named_(!names_.empty()),
        keypoint_numbers_(keypoint_numbers),
        sidecar_(read_sidecar(root)) {
    data_.image_folder = root;
    for (const LabelledImage& image : sidecar_ ? sidecar_->images : data_.images)
      known_[(root / image.file_name).lexically_normal()] = image.size;
  }

  /// Makes a folder's label files known. Each must then meet its picture.
  void add_labels(const std::vector<fs::path>& files) {
    for (const fs::path& path : files) {
      if (has_extension(path, ".txt") && !lists_classes(path))
        labels_.emplace(key(fs::path(path).replace_extension()), path);
    }
  }

  /// With those that the sidecar lists under the folder but that are missing.
  [[nodiscard]] std::vector<fs::path> pictures_in(const fs::path& folder) const {
    std::set<fs::path> pictures;
    std::error_code ignored;
    if (fs::is_directory(folder, ignored))
      std::ranges::copy_if(list_files(folder), std::inserter(pictures, pictures.end()),
                           has_picture_name);
    for (const auto& [path, size] : known_) {
      const bool inside = !path.lexically_relative(folder).string().starts_with("..");
      if (inside && labels_.contains(key(label_stem(path)))) pictures.insert(path);
    }
    return {pictures.begin(), pictures.end()};
  }

  void add_picture(const fs::path& picture, const std::string& split, const fs::path& stem = {}) {
    LabelledImage image{std::ssize(data_.images) + 1,
                        picture.lexically_relative(data_.image_folder).generic_string(),
                        {},
                        {},
                        {}};
    image.split = split;
    auto label = labels_.find(key(stem.empty() ? label_stem(picture) : stem));
    if (label == labels_.end()) label = labels_.find(key(fs::path(picture).replace_extension()));
    const bool labelled = label != labels_.end();
    const std::string text = labelled ? read_file(label->second, kMaxLabelBytes) : "";
    image.size = size_of(picture, /*needed=*/!trim(text).empty());
    if (labelled) {
      used_.insert(label->first);
      read_boxes(label->second, text, image);
    } else {
      ++data_.notes["pictures without a label file, taken as empty"];
    }
    data_.images.push_back(std::move(image));
  }

  Notes& notes() { return data_.notes; }

  Dataset finish(const fs::path& source) {
    std::erase_if(labels_, [&](const auto& label) {
      return !used_.contains(label.first) && is_note(label.second);
    });
    if (data_.images.empty())
      fail("{}: found no pictures{}", source.string(),
           labels_.empty() ? "" : ", whose sizes YOLO's labels need");
    if (named_ && labels_.empty())
      fail("{}: it names classes, but no label file was found", source.string());
    if (10 * like_keypoints_ > 9 * outlines_)
      fail(
          "{}: its lines may be outlines, or boxes with keypoints; give a data.yaml, with "
          "kpt_shape if they are keypoints",
          source.string());
    if (const size_t left = labels_.size() - used_.size(); left > 0) {
      if (used_.empty())
        fail("{}: none of its {} label files has a picture of its name", source.string(), left);
      data_.notes["label files without a picture, left out"] = static_cast<int64_t>(left);
    }
    for (const auto& [id, name] : names_) {
      data_.category_ids.push_back(id);
      data_.class_names.push_back(name);
    }
    for (LabelledImage& image : data_.images) {
      for (Annotation& box : image.annotations) {
        box.label = static_cast<int>(std::ranges::lower_bound(data_.category_ids, box.label) -
                                     data_.category_ids.begin());
      }
    }
    if (sidecar_) apply_sidecar(*sidecar_, data_);
    return std::move(data_);
  }

 private:
  static std::string key(const fs::path& stem) {
    return lower(stem.parent_path().lexically_normal().string()) + '/' + stem.filename().string();
  }

  [[nodiscard]] Size size_of(const fs::path& picture, bool needed) const {
    try {
      return read_image_size(picture);
    } catch (const Error&) {
      if (known_.contains(picture)) return known_.at(picture);
      if (needed) throw;
      return {};  // whoever opens it reports it
    }
  }

  void read_boxes(const fs::path& path, const std::string& text, LabelledImage& image) {
    each_line(path.string(), text, [&](std::string_view line, int64_t) {
      if (trim(line).empty() || trim(line).starts_with('#')) return;
      const auto [id, share, outline, may_be_keypoints] = parse_line(line, keypoint_numbers_);
      outlines_ += outline ? 1 : 0;
      like_keypoints_ += may_be_keypoints ? 1 : 0;
      if (named_ && !names_.contains(id))
        fail("class {} has no name among the {} given", id, names_.size());
      names_.emplace(id, fmt::format("class {}", id));
      const auto [width, height] = image.size;
      const CocoBox box{share.x * width, share.y * height, share.width * width,
                        share.height * height};
      image.annotations.push_back({box, id, box.width * box.height});
    });
  }

  Dataset data_;
  Names names_;
  bool named_;
  std::optional<size_t> keypoint_numbers_;
  int64_t outlines_ = 0, like_keypoints_ = 0;
  std::optional<Dataset> sidecar_;
  std::map<fs::path, Size> known_;
  std::map<std::string, fs::path> labels_;
  std::set<std::string> used_;
};

fs::path as_path(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::string class_name(std::string_view text) {
  if (text.size() > kMaxNameBytes) fail("a class's name has more than {} bytes", kMaxNameBytes);
  check_utf8(text, "the class");
  return std::string(text);
}

std::string name_in(const YAML::Node& node) {
  try {
    if (!node.IsScalar() || trim(node.Scalar()).empty()) fail("a class needs a name");
    return class_name(node.Scalar());
  } catch (const Error& error) {
    throw YAML::Exception(node.Mark(), error.what());
  }
}

Names names_in(const YAML::Node& list) {
  Names names;
  if (!list || list.IsNull()) return names;
  if (list.IsScalar()) return {{0, name_in(list)}};
  for (const auto& item : list) {
    if (!list.IsMap())
      names.emplace(std::ssize(names), name_in(item));
    else if (!names.emplace(item.first.as<int>(), name_in(item.second)).second)
      throw YAML::Exception(item.first.Mark(), "an earlier class has the same number");
  }
  return names;
}

/// `path` is often the exporter's machine's, and Roboflow writes "../" before folders that lie
/// beside the file. What lies beside the file comes first.
fs::path locate(const fs::path& home, const fs::path& base, const fs::path& entry) {
  const std::string text = entry.generic_string();
  const fs::path beside = home / (text.starts_with("../") ? text.substr(3) : text);
  std::error_code ignored;
  for (const fs::path& place : {text.starts_with("../") ? beside : home / base / entry,
                                home / base / entry, beside, home / entry}) {
    if (fs::exists(place, ignored)) return place.lexically_normal();
  }
  return beside.lexically_normal();
}

/// A list may begin its paths with folders that did not come along, such as CVAT's "data/".
fs::path locate_listed(const fs::path& folder, const fs::path& entry) {
  std::error_code ignored;
  for (fs::path rest = entry; rest.has_parent_path();
       rest = rest.lexically_relative(*rest.begin())) {
    if (fs::exists(folder / rest, ignored)) return (folder / rest).lexically_normal();
    if (!rest.has_relative_path()) break;
  }
  return (folder / entry).lexically_normal();
}

/// Each key that names pictures, with its split. CVAT's keys are its user's own names.
std::vector<std::pair<std::string, std::string>> split_keys(const YAML::Node& root) {
  std::vector<std::pair<std::string, std::string>> keys;
  for (const std::string split : {"train", "val", "test", ""}) {
    for (const auto& item : root) {
      const std::string key = item.first.Scalar();
      if (split_named(key) != split || item.second.IsNull()) continue;
      if (!split.empty() || item.second.Scalar() == key + ".txt")
        keys.emplace_back(key, split.empty() ? class_name(key) : split);
    }
  }
  return keys;
}

size_t keypoint_numbers_in(const YAML::Node& shape) {
  if (!shape || shape.IsNull()) return 0;
  const auto [points, each] = shape.as<std::pair<uint16_t, uint16_t>>();
  return size_t{points} * each;
}

void add_entry(YoloReader& reader, const fs::path& place, const std::string& split) {
  std::error_code ignored;
  std::set<fs::path> folders{place};
  std::vector<fs::path> listed;
  if (fs::is_regular_file(place, ignored)) {
    folders.clear();
    each_line(place.string(), read_file(place, kMaxLabelBytes),
              [&](std::string_view line, int64_t) {
                if (trim(line).empty()) return;
                listed.push_back(locate_listed(
                    place.parent_path(), as_path(std::string(trim(line))).lexically_normal()));
                folders.insert(listed.back().parent_path());
              });
  }
  for (const fs::path& folder : folders) {
    if (fs::is_directory(folder, ignored)) reader.add_labels(list_files(folder));
    reader.add_labels(twin_files(folder));
  }
  if (listed.empty()) listed = reader.pictures_in(place);
  if (listed.empty())
    ++reader.notes()[fmt::format("places of the {} split that hold no pictures", split)];
  for (const fs::path& picture : listed) reader.add_picture(picture, split);
}

}  // namespace

Dataset read_yolo_yaml(const fs::path& path) {
  const fs::path home = fs::absolute(path).lexically_normal().parent_path();
  try {
    std::string text;
    each_line(path.string(), read_file(path, kMaxYamlBytes),
              [&](std::string_view line, int64_t) { text.append(line) += '\n'; });
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) fail("{}: it must have the keys train, val and names", path.string());
    const fs::path base =
        root["path"] && root["path"].IsScalar() ? as_path(root["path"].Scalar()) : "";
    YoloReader reader(home, names_in(root["names"]), keypoint_numbers_in(root["kpt_shape"]));
    std::set<fs::path> seen;
    for (const auto& [key, split] : split_keys(root)) {
      for (const auto& entry : root[key].IsScalar() ? std::vector{root[key].Scalar()}
                                                    : root[key].as<std::vector<std::string>>()) {
        const fs::path place = locate(home, base, as_path(entry));
        if (seen.insert(place).second)
          add_entry(reader, place, split);
        else
          ++reader.notes()["splits that repeat an earlier one, left out"];
      }
    }
    return reader.finish(path);
  } catch (const YAML::Exception& error) {
    fail("{}: line {}: {}", path.string(), error.mark.line + 1, printable(error.msg, 200));
  }
}

Dataset read_yolo_folder(const fs::path& folder, const fs::path& images) {
  const fs::path root = (fs::absolute(folder) / "").lexically_normal().parent_path();
  const fs::path shown =
      images.empty() ? root : (fs::absolute(images) / "").lexically_normal().parent_path();
  std::vector<fs::path> files = list_files(root);
  // The folder may be images/ or images/train itself, with its labels beside it.
  std::ranges::copy(twin_files(root), std::back_inserter(files));
  Names names;
  if (const auto list = std::ranges::find_if(files, lists_classes); list != files.end()) {
    each_line(list->string(), read_file(*list, kMaxLabelBytes),
              [&](std::string_view line, int64_t) {
                if (!trim(line).empty()) names.emplace(std::ssize(names), class_name(trim(line)));
              });
  }
  YoloReader reader(shown, names);
  reader.add_labels(files);
  for (const fs::path& picture : reader.pictures_in(shown)) {
    const fs::path relative = picture.lexically_relative(shown);
    reader.add_picture(picture, split_of(relative),
                       images.empty() ? fs::path() : (root / relative).replace_extension());
  }
  return reader.finish(folder);
}

}  // namespace firesight
