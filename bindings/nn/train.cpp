#include "firesight/train.hpp"

#include "nn/parts.hpp"

namespace firesight::python {

void bind_training(py::module_& m) {
  py::class_<AugmentOptions>(m, "AugmentOptions")
      .def_readwrite("crop_sizes", &AugmentOptions::crop_sizes)
      .def_readwrite("zoom", &AugmentOptions::zoom)
      .def_readwrite("colour", &AugmentOptions::colour)
      .def_readwrite("mosaic", &AugmentOptions::mosaic)
      .def_readwrite("blend", &AugmentOptions::blend)
      .def_readwrite("paired", &AugmentOptions::paired)
      .def_readwrite("plumes", &AugmentOptions::plumes)
      .def_readwrite("transplants", &AugmentOptions::transplants)
      .def_readwrite("weather", &AugmentOptions::weather)
      .def_readwrite("mining", &AugmentOptions::mining);
  py::class_<TrainOptions>(m, "TrainOptions")
      .def(py::init())
      .def_readwrite("architecture", &TrainOptions::architecture)
      .def_readwrite("backbone_weights", &TrainOptions::backbone_weights)
      .def_readwrite("transfer", &TrainOptions::transfer)
      .def_readwrite("start", &TrainOptions::start)
      .def_readwrite("epochs", &TrainOptions::epochs)
      .def_readwrite("batch_size", &TrainOptions::batch_size)
      .def_readwrite("learning_rate", &TrainOptions::learning_rate)
      .def_readwrite("backbone_rate", &TrainOptions::backbone_rate)
      .def_readwrite("weight_decay", &TrainOptions::weight_decay)
      .def_readwrite("max_gradient_norm", &TrainOptions::max_gradient_norm)
      .def_readwrite("frozen_stages", &TrainOptions::frozen_stages)
      .def_readwrite("dataset_weights", &TrainOptions::dataset_weights)
      .def_readwrite("augment", &TrainOptions::augment)
      .def_readwrite("keep", &TrainOptions::keep)
      .def_readwrite("seed", &TrainOptions::seed)
      .def_readwrite("validations", &TrainOptions::validations)
      .def_readwrite("hold_out", &TrainOptions::hold_out)
      .def_readwrite("max_false_alarm_rate", &TrainOptions::max_false_alarm_rate)
      .def_readwrite("checkpoint_seconds", &TrainOptions::checkpoint_seconds)
      .def_readwrite("device", &TrainOptions::device)
      .def_readwrite("precision", &TrainOptions::precision)
      .def_readwrite("threads", &TrainOptions::threads)
      .def_readwrite("configuration", &TrainOptions::configuration)
      .def_readwrite("negatives", &TrainOptions::negatives)
      .def("resolved", &TrainOptions::resolved);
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
      .def_readonly("flat_boxes", &TrainResult::flat_boxes)
      .def_readonly("reset", &TrainResult::reset)
      .def("to_numpy", in_python<Records>("training_table"), "A row for each validation.")
      .def("to_pandas", in_python<DataFrame>("to_pandas"))
      .def("_repr_html_", in_python<py::str>("training_html"))
      .def("__repr__", in_python<py::str>("training_text"));
  m.def("default_weights", &default_weights, "architecture"_a,
        "The hub name that a run starts from by default.");
  m.def(
      "train",
      [](const std::vector<Dataset>& training, const std::vector<Dataset>& validation,
         const Path& folder, const Loader& images, TrainOptions options,
         const FetchWeights& fetch_weights, const OnProgress& progress, int rank, int size,
         const Typed<py::object, "collections.abc.Callable[[object], None] | None">& sum) {
        options.fetch_weights = to_fetcher(fetch_weights);
        options.team = {rank, size, [&sum](DLManagedTensor* tensor) {
                          const AcquiredGil gil;
                          call_python(sum, py::make_tuple(py::capsule(tensor, "dltensor")));
                        }};
        const ProgressCallback tick = to_progress(progress);
        return without_gil(
            [&] { return train(training, validation, folder, images.load, options, tick); });
      },
      "training"_a, "validation"_a, "folder"_a, "loader"_a, "options"_a, "fetch_weights"_a,
      "progress"_a, "rank"_a, "size"_a, "sum"_a);
}

}  // namespace firesight::python
