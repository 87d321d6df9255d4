#include "convert.hpp"
#include "firesight/train.hpp"

namespace firesight::python {
namespace {

using namespace py::literals;
using Path = std::filesystem::path;

void bind_architecture(py::module_& m) {
  const Architecture usual;
  py::class_<Architecture>(m, "Architecture", "A RetinaNet's layout and input size.")
      .def(py::init(&Architecture::preset), "form"_a = usual.form, "backbone"_a = usual.backbone)
      .def_readonly("form", &Architecture::form)
      .def_readonly("backbone", &Architecture::backbone)
      .def_readwrite("channels", &Architecture::channels)
      .def_readwrite("first_level", &Architecture::first_level)
      .def_readwrite("last_level", &Architecture::last_level)
      .def_readwrite("class_convs", &Architecture::class_convs)
      .def_readwrite("box_convs", &Architecture::box_convs)
      .def_readwrite("batch_norm_eps", &Architecture::batch_norm_eps)
      .def_readwrite("nms_iou", &Architecture::nms_iou)
      .def_readwrite("short_side", &Architecture::short_side)
      .def_readwrite("long_side", &Architecture::long_side)
      .def_readwrite("enlarge", &Architecture::enlarge);
}

// Methods that change a model keep the GIL or work on a copy, so that threads may share one.
void bind_model(py::module_& m) {
  py::class_<Model>(m, "Model", "A network's weights and all that is needed to use them.")
      .def(py::init<Architecture, std::vector<std::string>, std::vector<int64_t>, uint64_t>(),
           "architecture"_a, "class_names"_a, "category_ids"_a = std::vector<int64_t>{},
           "seed"_a = 0)
      .def_static("load", &Model::load, "path"_a, ReleaseGil())
      .def_static("bundled", &Model::bundled, ReleaseGil())
      .def(
          "save",
          [](const Model& self, const Path& path, bool compact) {
            self.save(path, compact ? Storage::kCompact : Storage::kExact);
          },
          "path"_a, py::kw_only(), "compact"_a = false)
      .def("load_backbone", &Model::load_backbone, "path"_a)
      .def("load_state_dict", &Model::load_state_dict, "path"_a)
      .def(
          "calibrate",
          [](Model& self, const std::vector<py::array>& images) {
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
          [](const Model& self, const py::array& image) {
            py::dict arrays;
            for (const auto& [name, array] : self.outputs(to_view(image))) {
              arrays[py::str(name)] = py::array_t<float>(array.shape, array.values.data());
            }
            return arrays;
          },
          "image"_a)
      .def(
          "losses",
          [](const Model& self, const std::vector<std::pair<py::array, DetectionRows>>& batch) {
            std::vector<Example> examples;
            examples.reserve(batch.size());
            for (const auto& [image, rows] : batch) {
              examples.push_back({to_view(image), to_detections(rows)});
            }
            return self.losses(examples);
          },
          "batch"_a)
      .def_property_readonly("calibrated", &Model::calibrated)
      .def_property_readonly("architecture", &Model::architecture, py::return_value_policy::copy)
      .def_property_readonly("class_names", &Model::class_names)
      .def_property_readonly("category_ids", &Model::category_ids)
      .def_readwrite("threshold", &Model::threshold)
      .def_readwrite("provenance", &Model::provenance);

  m.def(
      "load_detector",
      [](Model model, const std::string& device, const std::string& precision, int threads) {
        return without_gil([&] { return load_detector(model, {device, precision, threads}); });
      },
      "model"_a, "device"_a, "precision"_a, "threads"_a);
}

void bind_training(py::module_& m) {
  py::class_<AugmentOptions>(m, "AugmentOptions")
      .def_readwrite("crop_sizes", &AugmentOptions::crop_sizes)
      .def_readwrite("zoom", &AugmentOptions::zoom)
      .def_readwrite("colour", &AugmentOptions::colour)
      .def_readwrite("mosaic", &AugmentOptions::mosaic)
      .def_readwrite("blend", &AugmentOptions::blend);
  py::class_<TrainOptions>(m, "TrainOptions")
      .def(py::init())
      .def_readwrite("architecture", &TrainOptions::architecture)
      .def_readwrite("backbone_weights", &TrainOptions::backbone_weights)
      .def_readwrite("start", &TrainOptions::start)
      .def_readwrite("epochs", &TrainOptions::epochs)
      .def_readwrite("batch_size", &TrainOptions::batch_size)
      .def_readwrite("learning_rate", &TrainOptions::learning_rate)
      .def_readwrite("backbone_rate", &TrainOptions::backbone_rate)
      .def_readwrite("weight_decay", &TrainOptions::weight_decay)
      .def_readwrite("frozen_stages", &TrainOptions::frozen_stages)
      .def_readwrite("dataset_weights", &TrainOptions::dataset_weights)
      .def_readwrite("augment", &TrainOptions::augment)
      .def_readwrite("seed", &TrainOptions::seed)
      .def_readwrite("validations", &TrainOptions::validations)
      .def_readwrite("hold_out", &TrainOptions::hold_out)
      .def_readwrite("max_false_alarm_rate", &TrainOptions::max_false_alarm_rate)
      .def_readwrite("checkpoint_seconds", &TrainOptions::checkpoint_seconds)
      .def_readwrite("device", &TrainOptions::device)
      .def_readwrite("precision", &TrainOptions::precision)
      .def_readwrite("threads", &TrainOptions::threads);
  py::class_<Validation>(m, "Validation")
      .def_readonly("step", &Validation::step)
      .def_readonly("loss", &Validation::loss)
      .def_readonly("ap", &Validation::ap)
      .def_readonly("ap50", &Validation::ap50)
      .def_readonly("ap33", &Validation::ap33)
      .def_readonly("threshold", &Validation::threshold)
      .def("__repr__", [](const Validation& self) {
        return py::str(
                   "Validation(step={}, loss={:.3f}, ap={:.3f}, ap50={:.3f}, ap33={:.3f}, "
                   "threshold={:.3f})")
            .format(self.step, self.loss, self.ap, self.ap50, self.ap33, self.threshold);
      });
  py::class_<TrainResult>(m, "TrainResult")
      .def_readonly("best", &TrainResult::best)
      .def_readonly("last", &TrainResult::last)
      .def_readonly("history", &TrainResult::history)
      .def_readonly("best_validation", &TrainResult::best_validation)
      .def_readonly("steps", &TrainResult::steps)
      .def_readonly("resumed_at", &TrainResult::resumed_at)
      .def_readonly("flat_boxes", &TrainResult::flat_boxes);
  m.def(
      "train",
      [](const std::vector<Dataset>& training, const std::vector<Dataset>& validation,
         const Path& folder, const Loader& images, const TrainOptions& options,
         py::handle progress) {
        const ProgressCallback tick = to_progress(progress);
        return without_gil(
            [&] { return train(training, validation, folder, images.load, options, tick); });
      },
      "training"_a, "validation"_a, "folder"_a, "loader"_a, "options"_a, "progress"_a);
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_nn, m) {
  pybind11::module_::import("firesight._core");
  firesight::python::bind_architecture(m);
  firesight::python::bind_model(m);
  firesight::python::bind_training(m);
}
