// COCO annotation and results files.
#include <algorithm>
#include <cmath>
#include <map>

#include "core/json.hpp"
#include "firesight/dataset.hpp"
#include "firesight/file.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

bool has(const Json& record, const char* key) {
  return record.contains(key) && !record[key].is_null();
}

const Json& field(const Json& record, const char* key) {
  if (!has(record, key)) fail("\"{}\" is missing", key);
  return record[key];
}

std::string text(const Json& record, const char* key, const std::string& otherwise) {
  if (!has(record, key)) return otherwise;
  if (record[key].is_structured()) fail("\"{}\" must be text", key);
  return record[key].is_string() ? record[key].get<std::string>() : record[key].dump();
}

/// Converters from XML often leave numbers in quotes.
double number(const Json& value, const char* key) {
  if (value.is_number()) return value.get<double>();
  if (value.is_string()) {
    const Json inner = Json::parse(value.get<std::string>(), nullptr, /*allow_exceptions=*/false);
    if (inner.is_number()) return inner.get<double>();
  }
  fail("\"{}\" must hold numbers, but has {}", key,
       value.is_primitive() ? dump_json(value).substr(0, 40) : "a list or object");
}

int64_t integer(const Json& record, const char* key) {
  const Json& value = field(record, key);
  if (value.is_number_integer()) return value.get<int64_t>();
  const double real = number(value, key);
  if (real != std::floor(real) || std::abs(real) > 1e15) {
    fail("\"{}\" must be a whole number, not {}", key, real);
  }
  return static_cast<int64_t>(real);
}

ImageId read_id(const Json& record, const char* key) {
  if (field(record, key).is_string()) return record[key].get<std::string>();
  return integer(record, key);
}

std::string show(const ImageId& id) {
  return std::visit([](const auto& value) { return dump_json(Json(value)); }, id);
}

CocoBox read_box(const Json& record) {
  const Json& values = field(record, "bbox");
  if (!values.is_array() || values.size() != 4) fail("\"bbox\" must be [x, y, width, height]");
  const CocoBox box{number(values[0], "bbox"), number(values[1], "bbox"), number(values[2], "bbox"),
                    number(values[3], "bbox")};
  if (box.width < 0 || box.height < 0) {
    fail("\"bbox\" is [x, y, width, height], but its size is {} x {}", box.width, box.height);
  }
  return box;
}

/// Calls `read` for each record. An error names the record by its place and id.
template <class Read>
void for_each_record(const Json& list, std::string_view name, const Read& read) {
  if (!list.is_array()) fail("{} must be a list, but is a JSON {}", name, list.type_name());
  for (size_t i = 0; i < list.size(); ++i) {
    try {
      with_json_errors([&] { read(list[i]); });
    } catch (const Error& error) {
      const bool named = has(list[i], "id") && list[i]["id"].is_primitive();
      fail("{}[{}]{}: {}", name, i, named ? fmt::format(" (id {})", dump_json(list[i]["id"])) : "",
           error.what());
    }
  }
}

/// Finds the image and class that a record points at.
class Index {
 public:
  explicit Index(const Dataset& data) : categories_(data.category_ids) {
    for (const LabelledImage& image : data.images) {
      if (!images_.emplace(image.id, std::ssize(images_)).second) {
        fail("two images have the id {}", show(image.id));
      }
    }
  }

  [[nodiscard]] int64_t image(const Json& record) const {
    const ImageId id = read_id(record, "image_id");
    const auto found = images_.find(id);
    if (found == images_.end()) fail("no image has the id {}", show(id));
    return found->second;
  }

  [[nodiscard]] int label(const Json& record) const {
    const int64_t id = integer(record, "category_id");
    const auto found = std::ranges::lower_bound(categories_, id);
    if (found == categories_.end() || *found != id) fail("no category has the id {}", id);
    return static_cast<int>(found - categories_.begin());
  }

 private:
  std::map<ImageId, int64_t> images_;
  std::vector<int64_t> categories_;
};

void read_categories(const Json& list, Dataset& data) {
  std::map<int64_t, std::string> names;
  for_each_record(list, "categories", [&](const Json& record) {
    const int64_t id = integer(record, "id");
    if (!names.emplace(id, text(record, "name", std::to_string(id))).second) {
      fail("an earlier category has the same id");
    }
  });
  for (const auto& [id, name] : names) {
    data.category_ids.push_back(id);
    data.class_names.push_back(name);
  }
}

LabelledImage read_image_record(const Json& record) {
  LabelledImage image{
      read_id(record, "id"), text(record, "file_name", ""), {}, text(record, "scene", ""), {}};
  std::ranges::replace(image.file_name, '\\', '/');
  if (has(record, "width") && has(record, "height")) {
    const auto side = [&](const char* key) {
      return static_cast<int>(std::clamp<int64_t>(integer(record, key), 0, kMaxImagePixels));
    };
    image.size = {side("width"), side("height")};
  }
  return image;
}

void read_annotations(const Json& list, const Index& index, Dataset& data) {
  std::set<ImageId> ids;
  for_each_record(list, "annotations", [&](const Json& record) {
    if (has(record, "id") && !ids.insert(read_id(record, "id")).second) {
      fail("an earlier annotation has the same id");
    }
    const CocoBox box = read_box(record);
    const bool crowd = has(record, "iscrowd") && record["iscrowd"] != false &&
                       (record["iscrowd"] == true || integer(record, "iscrowd") != 0);
    const double area =
        has(record, "area") ? number(record["area"], "area") : box.width * box.height;
    data.images[index.image(record)].annotations.push_back({box, index.label(record), area, crowd});
  });
}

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

}  // namespace

Dataset load_dataset(const fs::path& path, const fs::path& images) {
  const std::string bytes = read_file(path, kMaxJsonBytes);
  return naming(path.string(), [&] {
    const Json root = parse_json(bytes);
    if (!has(root, "images")) fail("not a COCO annotation file: it has no \"images\" list");
    Dataset data{path, images, {}, {}, {}};
    if (has(root, "categories")) read_categories(root["categories"], data);
    for_each_record(root["images"], "images",
                    [&](const Json& record) { data.images.push_back(read_image_record(record)); });
    const Index index(data);
    if (has(root, "annotations")) read_annotations(root["annotations"], index, data);
    if (images.empty()) data.image_folder = find_image_folder(data);
    return data;
  });
}

std::vector<Prediction> load_predictions(const fs::path& path, const Dataset& truth) {
  const std::string bytes = read_file(path, kMaxJsonBytes);
  return naming(path.string(), [&] {
    const Index index(truth);
    std::vector<Prediction> predictions;
    for_each_record(parse_json(bytes), "results", [&](const Json& record) {
      predictions.push_back({index.image(record), index.label(record), read_box(record),
                             number(field(record, "score"), "score")});
    });
    return predictions;
  });
}

}  // namespace firesight
