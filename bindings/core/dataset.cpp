#include "core/parts.hpp"
#include "firesight/configuration.hpp"
#include "firesight/data/dataset_check.hpp"
#include "firesight/data/splits.hpp"

namespace firesight::python {
namespace {

/// Labels are UTF-8 whatever the locale, and a stray byte must not make a dataset unusable.
py::str to_label(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

py::list to_labels(const std::vector<std::string>& names) {
  py::list texts;
  for (const std::string& name : names) texts.append(to_label(name));
  return texts;
}

py::dict to_counts(const std::map<std::string, int64_t>& counts) {
  py::dict result;
  for (const auto& [name, count] : counts) result[to_label(name)] = count;
  return result;
}

py::tuple to_corners(const CocoBox& box) {
  return py::make_tuple(box.x, box.y, box.x + box.width, box.y + box.height);
}

/// For each image: its name, size, scene, split and boxes.
py::list to_rows(const Dataset& data) {
  py::list rows;
  for (const LabelledImage& image : data.images) {
    py::list boxes;
    for (const Annotation& each : image.annotations)
      boxes.append(py::make_tuple(to_corners(each.box), each.label, each.crowd));
    rows.append(py::make_tuple(to_text(image.file_name), image.size.width, image.size.height,
                               to_text(image.group()), to_label(image.split), boxes));
  }
  return rows;
}

void bind_making(py::module_& m) {
  m.def(
      "configure",
      [](const Dataset& data, const std::string& name, const Dataset* negatives,
         std::optional<int> count, std::optional<int> collages, bool merge, uint64_t seed) {
        return configure(data, name, negatives, {count, collages, merge, seed});
      },
      ReleaseGil());
  m.def("training_split", &training_split, ReleaseGil());
  m.def("scored_split", &scored_split, ReleaseGil());
  m.def("fold_classes", [](const Dataset& data) { return fold_classes(data); }, ReleaseGil());
  m.def("is_single_class", &is_single_class);
  m.def("with_negatives", &with_negatives, ReleaseGil());
  m.def(
      "split_dataset",
      [](const Dataset& data, double share, uint64_t seed, bool by_scene) {
        auto [kept, held_out] = split_dataset(data, share, seed, by_scene);
        return std::pair{std::move(kept), std::move(held_out)};
      },
      ReleaseGil());
  m.def("load_labelled_image", [](const Dataset& data, int64_t index, const Loader& images) {
    return to_array(
        without_gil([&] { return load_labelled_image(data, data.images.at(index), images.load); }));
  });
}

void bind_saving(py::module_& m) {
  m.def("save_dataset", [](const Dataset& data, const std::filesystem::path& path,
                           const std::string& format, const Loader* images, py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    const CollageWriter collages = images != nullptr ? images->draw_collage : CollageWriter();
    return without_gil([&] { return save_dataset(data, path, format, collages, tick); });
  });
}

void bind_checking(py::module_& m) {
  m.def("content_digest", [](const Dataset& data, py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    return without_gil([&] { return content_digest({&data}, tick); });
  });
  m.def("check_datasets", [](const std::vector<Dataset>& sets, const Loader* images,
                             py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    const DataCheck found = without_gil([&] {
      return check_datasets(sets, images != nullptr ? images->load : ImageLoader(), tick);
    });
    py::list summaries;
    for (const SetSummary& set : found.sets) {
      py::list problems;
      for (const auto& [kind, file, detail] : set.problems)
        problems.append(py::make_tuple(kind, to_text(file), to_text(detail)));
      summaries.append(py::dict(
          "name"_a = to_text(set.name), "images"_a = set.images,
          "empty_images"_a = set.empty_images, "boxes"_a = set.boxes, "scenes"_a = set.scenes,
          "boxes_by_class"_a = to_counts(set.boxes_by_class), "image_sizes"_a = set.image_sizes,
          "boxes_by_size"_a = set.boxes_by_size, "notes"_a = set.notes, "problems"_a = problems));
    }
    py::list leaks;
    for (const auto& [first, second, kind, files] : found.leaks) {
      py::list pairs;
      for (const auto& [own, match] : files)
        pairs.append(py::make_tuple(to_text(own), to_text(match)));
      leaks.append(py::make_tuple(to_text(first), to_text(second), kind, pairs));
    }
    return py::make_tuple(summaries, leaks);
  });
}

}  // namespace

void bind_dataset(py::module_& m) {
  py::class_<Dataset>(m, "Dataset", "Labelled images.")
      .def_property_readonly("class_names",
                             [](const Dataset& self) { return to_labels(self.class_names); })
      .def_readonly("category_ids", &Dataset::category_ids)
      .def_property_readonly("num_images", &Dataset::num_images)
      .def_property_readonly("num_boxes", &Dataset::num_boxes)
      .def_property_readonly("paths",
                             [](const Dataset& self) {
                               py::list paths;
                               for (const auto& image : self.images)
                                 paths.append(self.path_of(image));
                               return paths;
                             })
      .def_property_readonly("has_collages",
                             [](const Dataset& self) {
                               return std::ranges::any_of(self.images, [](const auto& image) {
                                 return !image.parts.empty();
                               });
                             })
      .def_property_readonly("fingerprint",
                             [](const Dataset& self) { return fingerprint({&self}); })
      .def_property_readonly("box_counts",
                             [](const Dataset& self) {
                               py::list counts;
                               for (const auto& image : self.images)
                                 counts.append(image.annotations.size());
                               return counts;
                             })
      .def_property_readonly("scenes",
                             [](const Dataset& self) {
                               py::set scenes;
                               for (const auto& image : self.images) scenes.add(image.group());
                               return scenes;
                             })
      .def(
          "hold_out",
          [](const Dataset& self, const std::set<std::string>& scenes) {
            auto [kept, held_out] = hold_out(self, scenes);
            return std::pair{std::move(kept), std::move(held_out)};
          },
          "scenes"_a, "Split into (kept, held out) by the names of scenes.")
      .def_readonly("notes", &Dataset::notes)
      .def_property_readonly("splits", &Dataset::splits)
      .def("subset", &Dataset::subset, "split"_a)
      .def(
          "boxes",
          [](const Dataset& self, int64_t index) {
            py::list rows;
            for (const Annotation& label : self.images.at(index).annotations)
              rows.append(py::make_tuple(to_corners(label.box), label.label));
            return rows;
          },
          "index"_a, "One image's boxes, each as (xyxy, label).")
      .def_property_readonly("file_names",
                             [](const Dataset& self) {
                               py::list names;
                               for (const auto& image : self.images)
                                 names.append(to_text(image.file_name));
                               return names;
                             })
      .def(
          "file_name",
          [](const Dataset& self, int64_t index) {
            return to_text(self.images.at(index).file_name);
          },
          "index"_a)
      .def("_images", &to_rows)
      .def("__len__", &Dataset::num_images)
      .def("__repr__", [](const Dataset& self) {
        return py::str("Dataset({} images, {} boxes, classes {})")
            .format(self.num_images(), self.num_boxes(), to_labels(self.class_names));
      });
  m.def(
      "load_dataset",
      [](const std::filesystem::path& path, const std::optional<std::filesystem::path>& images) {
        return load_dataset(path, images.value_or(""));
      },
      "path"_a, "images"_a = py::none(), ReleaseGil(),
      "Read COCO, CSV, data.yaml, or a YOLO or VOC folder. `images` is where its pictures lie, if "
      "not nearby.");
  m.def("parse_coco", &parse_coco, ReleaseGil());
  bind_making(m);
  bind_saving(m);
  bind_checking(m);
}

}  // namespace firesight::python
