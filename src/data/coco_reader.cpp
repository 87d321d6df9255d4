// COCO annotation files.
#include <deque>
#include <memory_resource>
#include <unordered_set>

#include "data/coco_index.hpp"
#include "data/fast_json.hpp"
#include "data/readers.hpp"

namespace firesight {
namespace {

std::string read_text(ondemand::value value, std::string_view key) {
  if (value.type() == ondemand::json_type::string) return std::string(std::string_view(value));
  if (!value.is_scalar()) fail("\"{}\" must be text", key);
  return std::string(trim(value.raw_json_token()));
}

/// Gives each field that is not null to `read`. One that it declines is kept in `extra`.
template <class Read>
void each_field(ondemand::object record, std::string& extra, const Read& read) {
  for (ondemand::field field : record) {
    const std::string_view key = field.unescaped_key();
    ondemand::value value = field.value();
    const bool null = value.type() == ondemand::json_type::null;
    if (null ? read(key, nullptr) : read(key, &value)) continue;
    const std::string_view raw = trim(simdjson::to_json_string(value).value());
    const bool plain =
        std::ranges::all_of(key, [](char c) { return c >= ' ' && c != '"' && c != '\\'; });
    if (extra.empty()) extra.reserve(key.size() + raw.size() + 4);
    if (plain) {
      extra.append(",\"").append(key).append("\":");
    } else {
      extra.append(",").append(dump_json(Json(key))).append(":");
    }
    extra += raw;
  }
}

template <class T>
const T& required(const std::optional<T>& value, const char* key) {
  if (!value) fail("\"{}\" is missing", key);
  return *value;
}

[[noreturn]] void fail_at(std::string_view list, size_t index, const std::optional<ImageId>& id,
                          const char* cause) {
  fail("{}[{}]{}: {}", list, index, id ? fmt::format(" (id {})", dump_json(to_json(*id))) : "",
       cause);
}

/// Calls `read(record, id)` for each. An error names the record by its place, and its id once read.
template <class Read>
void each_record(ondemand::value* list, std::string_view name, const Read& read) {
  if (list == nullptr) return;
  if (list->type() != ondemand::json_type::array) fail("\"{}\" must be a list", name);
  size_t index = 0;
  for (ondemand::value record : list->get_array()) {
    std::optional<ImageId> id;
    try {
      if (record.type() != ondemand::json_type::object) fail("it must be an object");
      read(record.get_object().value(), id);
    } catch (const Error& error) {
      fail_at(name, index, id, error.what());
    }
    ++index;
  }
}

/// Applies what label tools say about a box in fields of their own.
void apply_tool_fields(Annotation& annotation, Size image, Notes& notes) {
  const auto mentions = [&](std::string_view key) {
    return annotation.extra.find(key) != std::string::npos;
  };
  if (!mentions("\"rotation\"") && !mentions("\"angle\"") &&
      !(annotation.crowd && mentions("\"occluded\"")))
    return;
  const std::string text = '{' + annotation.extra.substr(1) + '}';
  check_json_syntax(text);  // which bounds its depth
  Json fields = parse_json(text);
  const auto field = [&](const char* path) {
    const Json::json_pointer place(path);
    return fields.contains(place) ? fields[place] : Json();
  };
  const auto is_turned = [](const Json& angle) { return angle.is_number() && angle != 0; };
  const Json outline = field("/segmentation");
  // CVAT gives every shape the attribute "occluded", and marks every painted mask as a crowd.
  if (annotation.crowd && outline.is_object() && !field("/attributes/occluded").is_null() &&
      field("/attributes/is_crowd") != true) {
    annotation.crowd = false;
    ++notes["masks that CVAT marks as crowds, taken as ordinary boxes"];
  }
  // Its rectangles are written as they were before they were turned about their centres.
  if (const Json degrees = field("/attributes/rotation"); is_turned(degrees) && outline.empty()) {
    annotation.box = rotated_hull(annotation.box, degrees.get<double>(), image);
    ++notes[kRotatedNote];
    fields["attributes"]["rotation"] = 0;  // or a saved copy would be turned again
    const std::string changed = dump_json(fields);
    annotation.extra = ',' + changed.substr(1, changed.size() - 2);
  }
  if (is_turned(field("/rotation")) || is_turned(field("/angle")))
    ++notes["boxes with an angle in no known convention, taken as upright"];
}

/// The lists may come in any order, so annotations wait until all are read.
class CocoReader {
 public:
  void read(ondemand::document& document) {
    if (document.type() == ondemand::json_type::object) {
      each_field(
          document.get_object(), data_.extra, [&](std::string_view key, ondemand::value* list) {
            if (key == "images") {
              has_images_ = list != nullptr;
              each_record(list, key,
                          [&](ondemand::object record, auto& id) { read_image(record, id); });
            } else if (key == "categories") {
              each_record(list, key,
                          [&](ondemand::object record, auto& id) { read_category(record, id); });
            } else if (key == "annotations") {
              each_record(list, key,
                          [&](ondemand::object record, auto& id) { read_annotation(record, id); });
            } else {
              return false;
            }
            return true;
          });
    }
    if (!has_images_) fail("not a COCO annotation file: it has no \"images\" list");
  }

  Dataset finish() {
    for (auto& [id, category] : categories_) {
      data_.category_ids.push_back(id);
      data_.class_names.push_back(category.first);
      if (!category.second.empty()) data_.category_extras[id] = category.second;
    }
    const CocoIndex index(data_);
    std::pmr::monotonic_buffer_resource arena;
    std::pmr::unordered_set<ImageId> ids(waiting_.size(), &arena);
    for (size_t i = 0; i < waiting_.size(); ++i) {
      auto& [annotation, has_id, image, category] = waiting_[i];
      try {
        if (has_id && !ids.insert(annotation.id).second)
          fail("an earlier annotation has the same id");
        const int64_t owner = index.image(image);
        annotation.label = index.label(category);
        apply_tool_fields(annotation, data_.images[owner].size, data_.notes);
        data_.images[owner].annotations.push_back(std::move(annotation));
      } catch (const Error& error) {
        fail_at("annotations", i, has_id ? std::optional(annotation.id) : std::nullopt,
                error.what());
      }
    }
    note_crowds(data_);
    return std::move(data_);
  }

 private:
  struct Waiting {
    Annotation annotation;
    bool has_id;
    ImageId image;
    int64_t category;
  };

  void read_category(ondemand::object record, std::optional<ImageId>& id) {
    std::optional<std::string> name;
    std::string extra;
    each_field(record, extra, [&](std::string_view key, ondemand::value* value) {
      if (value != nullptr && key == "id") id = read_integer(*value, key);
      if (value != nullptr && key == "name") name = read_text(*value, key);
      return key == "id" || key == "name";
    });
    const int64_t number = std::get<int64_t>(required(id, "id"));
    if (!categories_.emplace(number, std::pair{name.value_or(std::to_string(number)), extra})
             .second) {
      fail("an earlier category has the same id");
    }
  }

  void read_image(ondemand::object record, std::optional<ImageId>& id) {
    LabelledImage& image = data_.images.emplace_back();
    each_field(record, image.extra, [&](std::string_view key, ondemand::value* value) {
      if (key == "id") {
        if (value != nullptr) id = read_id(*value, key);
      } else if (key == "width" || key == "height") {
        const int64_t side = value != nullptr ? read_integer(*value, key) : 0;
        (key == "width" ? image.size.width : image.size.height) =
            static_cast<int>(std::clamp<int64_t>(side, 0, kMaxImagePixels));
      } else if (key == "file_name" || key == "scene" || key == "split") {
        std::string& text = key == "scene"   ? image.scene
                            : key == "split" ? image.split
                                             : image.file_name;
        if (value != nullptr) text = read_text(*value, key);
      } else {
        return false;
      }
      return true;
    });
    image.id = required(id, "id");
    std::ranges::replace(image.file_name, '\\', '/');
    if (image.size.width == 0 || image.size.height == 0) image.size = {};
  }

  void read_annotation(ondemand::object record, std::optional<ImageId>& id) {
    Annotation annotation;
    std::optional<CocoBox> box;
    std::optional<ImageId> image;
    std::optional<int64_t> category;
    std::optional<double> area;
    each_field(record, annotation.extra, [&](std::string_view key, ondemand::value* value) {
      const bool given = value != nullptr;
      if (key == "id") {
        if (given) id = read_id(*value, key);
      } else if (key == "bbox") {
        if (given) box = read_box(*value);
      } else if (key == "image_id") {
        if (given) image = read_id(*value, key);
      } else if (key == "category_id") {
        if (given) category = read_integer(*value, key);
      } else if (key == "area") {
        if (given) area = read_number(*value, key);
      } else if (key == "iscrowd") {
        annotation.crowd = given && (value->type() == ondemand::json_type::boolean
                                         ? bool(*value)
                                         : read_integer(*value, key) != 0);
      } else {
        return false;
      }
      return true;
    });
    if (id) annotation.id = *id;
    annotation.box = required(box, "bbox");
    annotation.area = area.value_or(annotation.box.width * annotation.box.height);
    waiting_.push_back({std::move(annotation), id.has_value(), required(image, "image_id"),
                        required(category, "category_id")});
  }

  Dataset data_;
  bool has_images_ = false;
  std::map<int64_t, std::pair<std::string, std::string>> categories_;  ///< Name and other fields.
  std::deque<Waiting> waiting_;
};

}  // namespace

Dataset parse_coco(std::string json) {
  CocoReader reader;
  const simdjson::padded_string_view text = padded(json);
  with_syntax_errors(text, [&] {
    ondemand::parser parser;
    read_document(parser, text, [&](ondemand::document& document) { reader.read(document); });
  });
  return reader.finish();
}

}  // namespace firesight
