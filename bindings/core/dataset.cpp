#include "firesight/data/dataset.hpp"

#include "core/parts.hpp"
#include "firesight/data/dataset_check.hpp"
#include "firesight/data/splits.hpp"

namespace firesight::python {
namespace {

/// A property with `get(image)` for each image.
template <class Get>
auto for_each_image(Get get) {
  return [get](const Dataset& self) { return list_of(self.images, get); };
}

}  // namespace

template <>
inline constexpr auto kRecord<Annotation> =
    Record("firesight._core.Annotation", Shape::kTuple, "A true box.",
           FIELD_AS(xyxy, to_corners(self.box)), FIELD(label), FIELD(crowd));

template <>
inline constexpr auto kRecord<LabelledImage> = Record(
    "firesight._core.LabelledImage", Shape::kTuple, "An image of a dataset.", TEXT_FIELD(file_name),
    FIELD_AS(width, self.size.width), FIELD_AS(height, self.size.height),
    FIELD_AS(scene, to_text(self.group())), FIELD(split), FIELD(annotations));

void bind_dataset(py::module_& m) {
  bind_record<Annotation>(m);
  bind_record<LabelledImage>(m);
  py::class_<Dataset>(m, "Dataset", "Labelled images.")
      .def_property_readonly("class_names",
                             [](const Dataset& self) { return to_python(self.class_names); })
      .def_readonly("category_ids", &Dataset::category_ids)
      .def_property_readonly("num_images", &Dataset::num_images)
      .def_property_readonly("num_boxes", &Dataset::num_boxes)
      .def_property_readonly("paths",
                             [](const Dataset& self) {
                               return list_of(self.images,
                                              [&](auto& image) { return self.path_of(image); });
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
                             for_each_image([](auto& image) { return image.annotations.size(); }))
      .def_property_readonly("scenes",
                             [](const Dataset& self) {
                               py::typing::Set<py::str> scenes;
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
            return list_of(self.images.at(index).annotations, [](const Annotation& each) {
              return std::pair(to_corners(each.box), each.label);
            });
          },
          "index"_a, "One image's boxes, each as (xyxy, label).")
      .def_property_readonly("file_names",
                             for_each_image([](auto& image) { return to_text(image.file_name); }))
      .def(
          "file_name",
          [](const Dataset& self, int64_t index) {
            return to_text(self.images.at(index).file_name);
          },
          "index"_a)
      .def("_images", [](const Dataset& self) { return to_python(self.images); })
      .def("to_numpy", in_python<Records>("dataset_table"),
           "A row for each box. An image without any has one with label -1.")
      .def("to_pandas", in_python<DataFrame>("to_pandas"))
      .def("to_supervision",
           in_python<Typed<py::object, "supervision.DetectionDataset">>("dataset_to_supervision"),
           "A crowd region is marked in `data['iscrowd']`.")
      .def("_repr_html_", in_python<py::str>("dataset_html"))
      .def("__len__", &Dataset::num_images)
      .def("__repr__", [](const Dataset& self) {
        return py::str("Dataset({} images, {} boxes, classes {})")
            .format(self.num_images(), self.num_boxes(), to_python(self.class_names));
      });
  m.def(
      "load_dataset",
      [](const Path& path, const std::optional<Path>& images) {
        return load_dataset(path, images.value_or(""));
      },
      "path"_a, "images"_a = py::none(), ReleaseGil(),
      "Read COCO, CSV, data.yaml, or a YOLO or VOC folder. `images` is where its pictures lie, if "
      "not nearby.");
  m.def("parse_coco", &parse_coco, ReleaseGil(), "json"_a);
  m.def(
      "load_labelled_image",
      [](const Dataset& data, int64_t index, const Loader& images) {
        return to_array(without_gil(
            [&] { return load_labelled_image(data, data.images.at(index), images.load); }));
      },
      "data"_a, "index"_a, "loader"_a);

  m.def(
      "save_dataset",
      [](const Dataset& data, const Path& path, const std::string& format,
         const std::optional<Loader>& images, const OnProgress& progress) {
        const CollageWriter collages = images.value_or(Loader()).draw_collage;
        return without_gil(
            [&] { return save_dataset(data, path, format, collages, to_progress(progress)); });
      },
      "data"_a, "path"_a, "format"_a, "loader"_a, "progress"_a);
}

}  // namespace firesight::python
