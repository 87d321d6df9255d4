#include "firesight/data/dataset_writer.hpp"

#include <fstream>
#include <pugixml.hpp>
#include <span>
#include <sstream>

#include "base/ordered_pool.hpp"
#include "base/parallel.hpp"
#include "data/coco_index.hpp"
#include "data/readers.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/image_header.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

std::string as_json(const std::string& text) { return dump_json(Json(text)); }

/// An object with the fields that were kept from its source.
std::string with_extra(const nlohmann::ordered_json& object, const std::string& extra) {
  std::string text = dump_json(object);
  return text.insert(text.size() - 1, extra);
}

/// Boxes keep their ids where those differ.
bool has_usable_ids(const Dataset& data) {
  std::set<ImageId> ids;
  return std::ranges::all_of(data.images,
                             [&](const LabelledImage& image) {
                               return std::ranges::all_of(image.annotations,
                                                          [&](const Annotation& box) {
                                                            return ids.insert(box.id).second;
                                                          });
                             }) &&
         ids != std::set<ImageId>{0};
}

std::string to_coco(const Dataset& data, bool boxes) {
  std::array<std::string, 3> lists;
  const auto add = [&](int list, const nlohmann::ordered_json& record, const std::string& extra) {
    lists[list] += (lists[list].empty() ? "\n" : ",\n") + with_extra(record, extra);
  };
  for (size_t i = 0; i < data.class_names.size(); ++i) {
    const int64_t id = data.category_ids[i];
    add(0, {{"id", id}, {"name", data.class_names[i]}},
        data.category_extras.contains(id) ? data.category_extras.at(id) : "");
  }
  const bool own_ids = has_usable_ids(data);
  int64_t count = 0;
  for (const LabelledImage& image : data.images) {
    nlohmann::ordered_json record{{"id", to_json(image.id)}, {"file_name", image.file_name}};
    if (image.size != Size{})
      record.update({{"width", image.size.width}, {"height", image.size.height}});
    if (!image.scene.empty()) record["scene"] = image.scene;
    if (!image.split.empty()) record["split"] = image.split;
    add(1, record, image.extra);
    for (const Annotation& label :
         std::span(image.annotations).first(boxes ? image.annotations.size() : 0)) {
      const auto [x, y, width, height] = label.box;
      add(2,
          {{"id", to_json(own_ids ? label.id : ++count)},
           {"image_id", to_json(image.id)},
           {"category_id", data.category_ids.at(label.label)},
           {"bbox", {x, y, width, height}},
           {"area", label.area},
           {"iscrowd", label.crowd ? 1 : 0}},
          label.extra);
    }
  }
  // Some releases of pycocotools fail without it.
  const char* info = data.extra.find(",\"info\":") == std::string::npos ? ",\"info\":{}" : "";
  return fmt::format("{{\"categories\":[{}],\n\"images\":[{}],\n\"annotations\":[{}]{}{}}}\n",
                     lists[0], lists[1], lists[2], info, data.extra);
}

std::string to_yolo(const LabelledImage& image, Notes& notes) {
  std::string text;
  const double width = image.size.width;
  const double height = image.size.height;
  for (const Annotation& label : image.annotations) {
    if (image.size == Size{})
      fail("{}: YOLO needs its size, but neither labels nor picture give it", image.file_name);
    if (label.crowd) ++notes["crowd regions, written as ordinary boxes"];
    CocoBox box = label.box;
    // YOLO's readers refuse a centre or a size that lies outside 0 to 1.
    const auto fits = [](double from, double size, double all) {
      return size <= all && std::abs(2 * from + size - all) <= all;
    };
    if (!fits(box.x, box.width, width) || !fits(box.y, box.height, height)) {
      ++notes["boxes far over the edge, cut to the image"];
      box = box_from_corners(std::clamp(box.x, 0.0, width), std::clamp(box.y, 0.0, height),
                             std::clamp(box.x + box.width, 0.0, width),
                             std::clamp(box.y + box.height, 0.0, height));
    }
    text += fmt::format("{} {:.10f} {:.10f} {:.10f} {:.10f}\n", label.label,
                        (box.x + box.width / 2) / width, (box.y + box.height / 2) / height,
                        box.width / width, box.height / height);
  }
  return text;
}

std::string to_voc(const Dataset& data, const LabelledImage& image) {
  pugi::xml_document document;
  const auto put = [](pugi::xml_node parent, const char* name, const auto& value) {
    parent.append_child(name).text() = fmt::format("{}", value).c_str();
  };
  pugi::xml_node root = document.append_child("annotation");
  put(root, "filename", fs::path(image.file_name).filename().string());
  const pugi::xml_node size = root.append_child("size");
  put(size, "width", image.size.width);
  put(size, "height", image.size.height);
  put(size, "depth", 3);
  for (const Annotation& label : image.annotations) {
    pugi::xml_node object = root.append_child("object");
    put(object, "name", data.class_names.at(label.label));
    put(object, "difficult", label.crowd ? 1 : 0);
    const pugi::xml_node box = object.append_child("bndbox");
    put(box, "xmin", label.box.x);
    put(box, "ymin", label.box.y);
    put(box, "xmax", label.box.x + label.box.width);
    put(box, "ymax", label.box.y + label.box.height);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

/// Fills a new folder. Its images get plain names that differ in their stems.
class FolderWriter {
 public:
  FolderWriter(const Dataset& data, fs::path root, std::string format)
      : data_(data), placed_(data), root_(std::move(root)), format_(std::move(format)) {}

  Notes write(const CollageWriter& collages, const ProgressCallback& progress) {
    for (int64_t i = 0; i < data_.num_images(); ++i) {
      if (progress) progress({"write", i, data_.num_images(), {}});
      LabelledImage& image = placed_.images[i];
      place(image);
      copy_picture(data_.images[i], image, collages);
      const std::string stem = fs::path(image.file_name).stem();
      if (format_ == "yolo")
        put(fs::path("labels") / yolo_split(image) / (stem + ".txt"), to_yolo(image, notes_));
      if (format_ == "voc") put("Annotations/" + stem + ".xml", to_voc(data_, image));
      if (!image.split.empty()) lists_[yolo_split(image)] += stem + '\n';
      for (const Annotation& box : image.annotations) {
        if (format_ != "coco" && box.extra.find_first_of("0123456789") != std::string::npos)
          ++notes_["boxes whose other fields the format cannot hold"];
      }
    }
    draw_collages(collages, progress);
    put(format_ == "coco" ? "annotations.json" : kSidecarName, to_coco(placed_, format_ == "coco"));
    if (format_ == "yolo") put("data.yaml", yaml());
    for (const auto& [split, stems] : lists_) {
      if (format_ == "voc") put("ImageSets/Main/" + split + ".txt", stems);
    }
    return notes_;
  }

 private:
  static std::string yolo_split(const LabelledImage& image) {
    const std::string split = split_named(image.split);
    return split.empty() ? "train" : split;
  }

  void place(LabelledImage& image) {
    const fs::path name = fs::path(image.file_name).filename();
    std::string stem = name.stem().string().substr(0, 200);
    // Readers skip hidden files, and take classes.txt for the list of classes.
    if (stem.empty() || stem[0] == '.' || lower(stem) == "classes") stem.insert(0, "image");
    std::string unique = stem;
    while (!stems_.insert(lower(unique)).second)
      unique = fmt::format("{}-{}", stem, ++copies_[stem] + 1);
    if (unique != name.stem()) ++notes_["images renamed"];
    const std::string folder = format_ == "voc"    ? "JPEGImages/"
                               : format_ == "yolo" ? "images/" + yolo_split(image) + '/'
                                                   : "images/";
    image.file_name =
        folder + unique + (has_picture_name(name) ? name.extension().string() : ".jpg");
  }

  void copy_picture(const LabelledImage& from, LabelledImage& to, const CollageWriter& collages) {
    const fs::path target = root_ / to.file_name;
    fs::create_directories(target.parent_path());
    const auto found = [&](const LabelledImage& image) {
      std::error_code ignored;
      return data_.has_path(image) && fs::is_regular_file(data_.path_of(image), ignored);
    };
    if (!from.parts.empty() && collages && std::ranges::all_of(from.parts, found)) {
      undrawn_.emplace_back(&from, target);
      return;
    }
    // A label file may name any path, and only pictures are ours to copy.
    if (!from.parts.empty() || !found(from) ||
        image_format(read_head(data_.path_of(from), 32)) == ImageFormat::kUnknown) {
      ++notes_["images not found, so written as labels alone"];
      return;
    }
    check_labelled_size(data_, from, /*to_shares=*/format_ == "yolo", notes_);
    fs::copy_file(data_.path_of(from), target);
    if (to.size == Size{}) to.size = read_image_size(data_.path_of(from));
  }

  void draw_collages(const CollageWriter& collages, const ProgressCallback& progress) const {
    const int64_t count = std::ssize(undrawn_);
    OrderedPool<int64_t> pool(ThreadPlan(threads_or_all(0), count).workers, count, [&](int64_t i) {
      collages(data_, *undrawn_[i].first, undrawn_[i].second);
      return i + 1;
    });
    int64_t done = 0;
    const auto tick = [&] {
      if (progress) progress({"draw", done, count, {}});
    };
    while (done < count) done = pool.next(tick).value();
  }

  [[nodiscard]] std::string yaml() const {
    std::set<std::string> splits;
    for (const LabelledImage& image : placed_.images) splits.insert(yolo_split(image));
    std::string text;
    for (const std::string& split : splits) text += fmt::format("{0}: images/{0}\n", split);
    text += "names:\n";
    for (size_t i = 0; i < data_.class_names.size(); ++i)
      text += fmt::format("  {}: {}\n", i, as_json(data_.class_names[i]));
    return text;
  }

  void put(const fs::path& relative, const std::string& text) const {
    fs::create_directories((root_ / relative).parent_path());
    std::ofstream file(root_ / relative, std::ios::binary);
    if (!(file << text << std::flush)) fail("{}: cannot write", relative.string());
  }

  const Dataset& data_;
  Dataset placed_;
  fs::path root_;
  std::string format_;
  std::set<std::string> stems_;
  std::map<std::string, int> copies_;
  std::map<std::string, std::string> lists_;
  std::vector<std::pair<const LabelledImage*, fs::path>> undrawn_;
  Notes notes_;
};

}  // namespace

Notes save_dataset(const Dataset& data, const fs::path& path, const std::string& format,
                   const CollageWriter& collages, const ProgressCallback& progress) {
  if (format != "coco" && format != "yolo" && format != "voc")
    fail<UsageError>("the format must be coco, yolo or voc, not \"{}\"", format);
  if (!has_extension(path, ".json")) {
    Notes notes;
    write_folder(path, [&](const fs::path& folder) {
      notes = FolderWriter(data, folder, format).write(collages, progress);
    });
    return notes;
  }
  std::error_code ignored;
  if (fs::exists(path, ignored)) fail<UsageError>("{}: it would be overwritten", path.string());
  if (format != "coco") fail<UsageError>("{}: {} labels need a folder", path.string(), format);
  // Where the images are known, their names lead from the new file to them.
  Dataset moved = data;
  const fs::path home = fs::weakly_canonical(fs::absolute(path).parent_path(), ignored);
  for (LabelledImage& image : moved.images) {
    if (!image.parts.empty())
      fail<UsageError>("{}: collages need a folder to be drawn in, not a .json file",
                       path.string());
    if (!data.has_path(image)) continue;
    const fs::path own = fs::absolute(data.path_of(image));
    image.file_name = (fs::weakly_canonical(own.parent_path(), ignored) / own.filename())
                          .lexically_relative(home)
                          .generic_string();
  }
  write_file(path, to_coco(moved, /*boxes=*/true), OutputKind::kLabels);
  return {};
}

}  // namespace firesight
