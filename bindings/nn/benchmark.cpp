#include "firesight/nn/benchmark.hpp"

#include "nn/parts.hpp"
#include "results.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<BenchmarkCell> =
    Record("firesight._nn.BenchmarkCell", Shape::kTuple, "One model, trained on one configuration.",
           FIELD(model), FIELD(configuration), FIELD(steps), FIELD(threshold),
           FIELD_AS(metrics, dict_of(self.metrics)), FIELD(fires));

void bind_benchmark(py::module_& m) {
  using Trainer = py::typing::Callable<TrainResult(Dataset, Path, TrainOptions)>;
  using Timer = Typed<py::function,
                      "collections.abc.Callable[[firesight._core.Detector, pathlib.Path, float | "
                      "None], firesight._core.Fire]">;
  using OnCell =
      Typed<py::function,
            "collections.abc.Callable[[firesight._nn.BenchmarkCell, dict[str, int]], object]">;
  bind_record<BenchmarkCell>(m);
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
         BenchmarkOptions options, const FetchWeights& fetch_weights, const Trainer& trainer,
         const Timer& timer, const OnCell& on_cell, const OnProgress& progress) {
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
          call_python(on_cell, py::make_tuple(to_python(cell), cell.notes));
        };
        without_gil([&] { benchmark(data, val, folder, callbacks, options); });
      },
      "data"_a, "val"_a, "folder"_a, "loader"_a, "options"_a, "fetch_weights"_a, "train"_a,
      "time_sequence"_a, "on_cell"_a, "progress"_a,
      "Gives each cell, and its notes, to `on_cell`.");
}

}  // namespace firesight::python
