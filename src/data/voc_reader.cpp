// Pascal VOC: an XML file for each image.
#include <pugixml.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "data/readers.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

double number_in(pugi::xml_node parent, const char* name) {
  const std::optional<double> value = parse_number(trim(parent.child_value(name)));
  if (!value)
    fail("<{}> must hold a number, not \"{}\"", name, printable(parent.child_value(name), 40));
  return *value;
}

/// CVAT writes the box as it was before it was turned, and the degrees as an attribute.
double rotation_of(pugi::xml_node object) {
  for (const pugi::xml_node attribute : object.child("attributes").children("attribute")) {
    if (trim(attribute.child_value("name")) == "rotation") return number_in(attribute, "value");
  }
  return 0;
}

/// The image of one file, or nothing for other XML.
std::optional<LabelledImage> read_voc_file(const fs::path& path, int64_t id, TypedClasses& classes,
                                           Notes& notes) {
  const std::string bytes = read_file(path, kMaxLabelBytes);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(bytes.data(), bytes.size());
  const auto at = [&](ptrdiff_t offset) {
    const auto end = bytes.begin() + std::clamp<ptrdiff_t>(offset, 0, std::ssize(bytes));
    return fmt::format("{}: line {}", path.string(), 1 + std::count(bytes.begin(), end, '\n'));
  };
  if (!parsed) fail("{}: {}", at(parsed.offset), parsed.description());
  const pugi::xml_node root = document.child("annotation");
  if (!root) return std::nullopt;

  LabelledImage image{id, std::string(trim(root.child_value("filename"))), {}, {}, {}};
  std::ranges::replace(image.file_name, '\\', '/');
  const auto side = [&](const char* name) {
    return static_cast<int>(std::clamp<double>(
        parse_number(trim(root.child("size").child_value(name))).value_or(0), 0, kMaxImagePixels));
  };
  if (side("width") > 0 && side("height") > 0) image.size = {side("width"), side("height")};
  for (const pugi::xml_node object : root.children("object")) {
    try {
      const pugi::xml_node corners = object.child("bndbox");
      const std::string name(trim(object.child_value("name")));
      if (!corners || name.empty()) fail("an <object> needs a <name> and a <bndbox>");
      CocoBox box = box_from_corners(number_in(corners, "xmin"), number_in(corners, "ymin"),
                                     number_in(corners, "xmax"), number_in(corners, "ymax"));
      if (const double degrees = rotation_of(object); degrees != 0) {
        box = rotated_hull(box, degrees, image.size);
        ++notes[kRotatedNote];
      }
      const std::string difficult = lower(trim(object.child_value("difficult")));
      image.annotations.push_back({box, classes.label_for(name), box.width * box.height,
                                   difficult == "1" || difficult == "true"});
    } catch (const Error& error) {
      fail("{}: {}", at(object.offset_debug()), error.what());
    }
  }
  return image;
}

/// The split of each name that ImageSets lists.
std::map<std::string, std::string> listed_splits(const std::vector<fs::path>& files) {
  std::map<std::string, std::string> splits;
  for (const fs::path& path : files) {
    const std::string split = split_named(path.stem().string());
    if (split.empty() || !has_extension(path, ".txt") ||
        lower(path.parent_path().filename().string()) != "main")
      continue;
    each_line(path.string(), read_file(path, kMaxLabelBytes),
              [&](std::string_view line, int64_t) { splits[std::string(trim(line))] = split; });
  }
  return splits;
}

/// Pictures by their names' stems. Files get renamed, so the XML file's own stem comes first.
class Pictures {
 public:
  explicit Pictures(const std::vector<fs::path>& files) {
    for (const fs::path& path : files) {
      if (has_picture_name(path)) by_stem_[path.stem()].push_back(path);
    }
  }

  /// Of several with one stem, the one whose folders share most names with the XML file's.
  std::optional<fs::path> find(const fs::path& xml, const fs::path& stated) {
    auto found = by_stem_.find(xml.stem());
    if (found == by_stem_.end()) found = by_stem_.find(stated.stem());
    if (found == by_stem_.end()) return std::nullopt;
    const auto closeness = [&](const fs::path& picture) {
      return std::pair{std::ranges::count_if(picture,
                                             [&](const fs::path& part) {
                                               return std::find(xml.begin(), xml.end(), part) !=
                                                      xml.end();
                                             }),
                       picture.filename() == stated.filename()};
    };
    return *used_.insert(std::ranges::max(found->second, {}, closeness)).first;
  }

  [[nodiscard]] int64_t unused() const {
    int64_t all = 0;
    for (const auto& [stem, paths] : by_stem_) all += std::ssize(paths);
    return all - std::ssize(used_);
  }

 private:
  std::map<std::string, std::vector<fs::path>> by_stem_;
  std::set<fs::path> used_;
};

}  // namespace

Dataset read_voc_folder(const fs::path& folder, const std::vector<fs::path>& files,
                        const fs::path& images) {
  Pictures pictures(images.empty() ? files : list_files(images));
  const auto splits = listed_splits(files);
  const std::optional<Dataset> sidecar = read_sidecar(folder);
  Dataset data;
  if (sidecar)
    std::tie(data.class_names, data.category_ids) =
        std::tie(sidecar->class_names, sidecar->category_ids);
  TypedClasses classes(data);
  for (const fs::path& path : files) {
    if (!has_extension(path, ".xml")) continue;
    std::optional<LabelledImage> image =
        read_voc_file(path, data.num_images() + 1, classes, data.notes);
    if (!image) {
      ++data.notes["XML files that are not VOC, left out"];
      continue;
    }
    if (const auto picture = pictures.find(path, image->file_name)) {
      data.image_folder = images.empty() ? folder : images;
      image->file_name = picture->lexically_relative(data.image_folder).generic_string();
    } else if (image->file_name.empty()) {
      image->file_name = path.stem().string() + ".jpg";
    }
    image->split = splits.contains(path.stem()) ? splits.at(path.stem())
                                                : split_of(path.lexically_relative(folder));
    data.images.push_back(std::move(*image));
  }
  if (data.images.empty()) fail("{}: none of its XML files is a VOC <annotation>", folder.string());
  if (pictures.unused() > 0)
    data.notes["pictures without an XML file, left out"] = pictures.unused();
  note_crowds(data);
  if (sidecar) apply_sidecar(*sidecar, data);
  return data;
}

}  // namespace firesight
