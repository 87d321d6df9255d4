#include "firesight/model.hpp"

#include "nn/parts.hpp"

namespace firesight::python {
namespace {

using Batch = std::vector<std::pair<Pixels, DetectionRows>>;
using Classes = std::map<int64_t, std::string>;

py::array_t<float> to_numpy(const FloatArray& array) {
  return py::array_t<float>(array.shape, array.values.data());
}

auto to_numpy(const std::map<std::string, FloatArray>& arrays) {
  return dict_of(arrays, [](auto& each) { return std::pair(each.first, to_numpy(each.second)); });
}

std::vector<Example> to_examples(const Batch& batch) {
  std::vector<Example> examples;
  examples.reserve(batch.size());
  for (const auto& [image, rows] : batch) examples.push_back({to_view(image), to_detections(rows)});
  return examples;
}

/// A model's own, which its weights fix.
struct FixedArchitecture : Architecture {};

void bind_architecture(py::module_& m) {
  const Architecture usual;
  py::class_<Architecture>(m, "Architecture", "A detector's layout and input size.")
      .def(py::init(&Architecture::preset), "form"_a = usual.form, "backbone"_a = "")
      .def("copy", [](const Architecture& self) { return self; })
      .def_property_readonly("network", &Architecture::network)
      .def_readonly("form", &Architecture::form)
      .def_readonly("backbone", &Architecture::backbone)
      .def_readwrite("channels", &Architecture::channels)
      .def_readwrite("first_level", &Architecture::first_level)
      .def_readwrite("last_level", &Architecture::last_level)
      .def_readwrite("class_convs", &Architecture::class_convs)
      .def_readwrite("box_convs", &Architecture::box_convs)
      .def_readwrite("reference", &Architecture::reference)
      .def_readwrite("voting", &Architecture::voting)
      .def_readwrite("batch_norm_eps", &Architecture::batch_norm_eps)
      .def_readwrite("nms_iou", &Architecture::nms_iou)
      .def_readwrite("short_side", &Architecture::short_side)
      .def_readwrite("long_side", &Architecture::long_side)
      .def_readwrite("enlarge", &Architecture::enlarge)
      .def_readwrite("proposals", &Architecture::proposals)
      .def_readwrite("dilated", &Architecture::dilated)
      .def_readwrite("queries", &Architecture::queries)
      .def_readwrite("encoder_layers", &Architecture::encoder_layers)
      .def_readwrite("decoder_layers", &Architecture::decoder_layers)
      .def_readwrite("heads", &Architecture::heads)
      .def_readwrite("feedforward", &Architecture::feedforward)
      .def_readwrite("dropout", &Architecture::dropout)
      .def_readwrite("auxiliary_losses", &Architecture::auxiliary_losses)
      .def_readwrite("norm_between_layers", &Architecture::norm_between_layers);
  py::class_<FixedArchitecture, Architecture>(m, "FixedArchitecture")
      .def(
          "__setattr__",
          [](const FixedArchitecture&, const std::string& name, const py::object&) {
            throw py::attribute_error("a model's architecture is fixed; to set " + name +
                                      ", make a new Model from architecture.copy()");
          },
          "name"_a, "value"_a);
}

}  // namespace

template <>
inline constexpr auto kRecord<Attention> =
    Record("firesight._nn.Attention", Shape::kTuple,
           "The boxes, a map for each of them, and a map for each point.", FIELD(detections),
           FIELD_AS(decoder, to_numpy(self.decoder)), FIELD_AS(encoder, to_numpy(self.encoder)));

// Methods that change a model keep the GIL or work on a copy, so that threads may share one.
void bind_model(py::module_& m) {
  bind_architecture(m);
  bind_record<Attention>(m);
  py::class_<Model>(m, "Model", "A network's weights and all that is needed to use them.")
      .def(py::init<Architecture, std::vector<std::string>, std::vector<int64_t>, uint64_t>(),
           "architecture"_a, "class_names"_a, "category_ids"_a = std::vector<int64_t>{},
           "seed"_a = 0)
      .def_static(
          "load",
          [](const Path& path, const Classes& classes, std::optional<bool> dilated) {
            return Model::load(path, {classes, dilated});
          },
          "path"_a, "classes"_a = Classes{}, "dilated"_a = py::none(), ReleaseGil())
      .def_static(
          "_from_state_dict",
          [](const std::map<std::string, py::array_t<float, py::array::c_style>>& arrays,
             const std::string& args, const Path& name, const Classes& classes,
             std::optional<bool> dilated) {
            TensorFile state;
            state.metadata["args"] = args;
            for (const auto& [key, array] : arrays) {
              state.tensors[key] = {"F32",
                                    {array.shape(), array.shape() + array.ndim()},
                                    {reinterpret_cast<const char*>(array.data()),
                                     static_cast<size_t>(array.nbytes())}};
            }
            return without_gil(
                [&] { return Model::from_state_dict(state, name.string(), {classes, dilated}); });
          },
          "tensors"_a, "args"_a, "name"_a, "classes"_a, "dilated"_a)
      .def_static("bundled", &Model::bundled, ReleaseGil())
      .def(
          "save",
          [](const Model& self, const Path& path, bool compact) {
            self.save(path, compact ? Storage::kCompact : Storage::kExact);
          },
          "path"_a, py::kw_only(), "compact"_a = false)
      .def("copy", [](const Model& self) { return self; })
      .def("export_transformers", &Model::export_transformers, "folder"_a)
      .def("export_torchvision", &Model::export_torchvision, "path"_a)
      .def("transfer", &Model::transfer, "source"_a)
      .def("load_backbone", &Model::load_backbone, "path"_a)
      .def("load_state_dict", &Model::load_state_dict, "path"_a)
      .def(
          "calibrate",
          [](Model& self, const std::vector<Pixels>& images) {
            std::vector<ImageView> views;
            std::ranges::transform(images, std::back_inserter(views), to_view);
            const ProgressCallback progress = to_progress();
            Model copy = self;
            without_gil([&] { copy.calibrate(views, progress); });
            self = copy;
          },
          "images"_a)
      .def(
          "outputs",
          [](const Model& self, const Pixels& image) {
            return to_numpy(self.outputs(to_view(image)));
          },
          "image"_a)
      .def(
          "losses",
          [](const Model& self, const Batch& batch) { return self.losses(to_examples(batch)); },
          "batch"_a)
      .def(
          "gradients",
          [](const Model& self, const Batch& batch) {
            const std::vector<Example> examples = to_examples(batch);
            return to_numpy(without_gil([&, copy = self] { return copy.gradients(examples); }));
          },
          "batch"_a)
      .def(
          "_attention",
          [](const Model& self, const Pixels& image,
             const std::vector<std::array<float, 2>>& points, std::optional<float> threshold) {
            const ImageView view = to_view(image);
            return to_python(
                without_gil([&, copy = self] { return copy.attention(view, points, threshold); }));
          },
          "image"_a, "points"_a, "threshold"_a)
      .def_property_readonly("num_parameters", &Model::num_parameters)
      .def_property_readonly("calibrated", &Model::calibrated)
      .def_property_readonly(
          "architecture", [](const Model& self) { return FixedArchitecture{self.architecture()}; })
      .def_property_readonly("class_names", &Model::class_names)
      .def_property_readonly("category_ids", &Model::category_ids)
      .def_readwrite("threshold", &Model::threshold)
      .def_readwrite("provenance", &Model::provenance);
}

}  // namespace firesight::python
