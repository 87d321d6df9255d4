#include "firesight/nn/benchmark.hpp"

#include "nn/parts.hpp"

namespace firesight::python {
namespace {

py::dict fields_of(const BenchmarkCell& cell) {
  py::dict metrics;
  for (const auto& [name, each] : cell.metrics)
    metrics[py::str(name)] = py::make_tuple(each.value, each.low, each.high);
  py::list fires;
  for (const FireTime& fire : cell.fires)
    fires.append(py::make_tuple(to_text(fire.name), fire.minutes, fire.false_alarms));
  return py::dict("model"_a = cell.model, "configuration"_a = cell.configuration,
                  "steps"_a = cell.steps, "threshold"_a = cell.threshold, "metrics"_a = metrics,
                  "fires"_a = fires);
}

}  // namespace

void bind_benchmark(py::module_& m) {
  m.attr("BENCHMARK_MODELS") = benchmark_models();
  py::class_<BenchmarkOptions>(m, "BenchmarkOptions")
      .def(py::init())
      .def_readwrite("models", &BenchmarkOptions::models)
      .def_readwrite("configurations", &BenchmarkOptions::configurations)
      .def_readwrite("val_negatives", &BenchmarkOptions::val_negatives)
      .def_readwrite("sequences", &BenchmarkOptions::sequences)
      .def_readwrite("minutes", &BenchmarkOptions::minutes)
      .def_readwrite("backbone", &BenchmarkOptions::backbone)
      .def_readwrite("side", &BenchmarkOptions::side)
      .def_readwrite("training", &BenchmarkOptions::training);
  m.def(
      "benchmark",
      [](const Dataset& data, const Dataset& val, const Path& folder, const Loader& images,
         BenchmarkOptions options, const py::function& fetch_weights, const py::function& trainer,
         const py::function& timer, const py::function& on_cell, py::handle progress) {
        options.training.fetch_weights = to_fetcher(fetch_weights);
        BenchmarkCallbacks callbacks{.load_image = images.load, .progress = to_progress(progress)};
        callbacks.train = [&](const Dataset& set, const Path& place, const TrainOptions& settings) {
          const AcquiredGil gil;
          return call_python(trainer, py::make_tuple(set, place, settings)).cast<TrainResult>();
        };
        callbacks.time_sequence = [&](const Detector& detector, const Path& sequence,
                                      std::optional<float> threshold, const ProgressCallback&) {
          const AcquiredGil gil;
          const auto [name, minutes, alarms] =
              call_python(timer, py::make_tuple(&detector, sequence, threshold))
                  .cast<std::tuple<Path, std::optional<double>, std::optional<int64_t>>>();
          return FireTime{name, minutes, alarms};
        };
        callbacks.on_cell = [&](const BenchmarkCell& cell) {
          const AcquiredGil gil;
          call_python(on_cell, py::make_tuple(fields_of(cell), cell.notes));
        };
        without_gil([&] { benchmark(data, val, folder, callbacks, options); });
      },
      "data"_a, "val"_a, "folder"_a, "loader"_a, "options"_a, "fetch_weights"_a, "train"_a,
      "time_sequence"_a, "on_cell"_a, "progress"_a,
      "Gives each cell, and its notes, to `on_cell`.");
}

}  // namespace firesight::python
