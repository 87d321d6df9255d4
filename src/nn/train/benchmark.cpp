#include "firesight/nn/benchmark.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/fail.hpp"
#include "firesight/configuration.hpp"
#include "firesight/data/splits.hpp"
#include "firesight/metrics/test_set.hpp"
#include "nn/train/cell_file.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

struct GridModel {
  const char *name, *smoke_preset, *density_preset;
};

constexpr std::array kGridModels{GridModel{"detr", "detr-smoke", "detr-density"},
                                 GridModel{"faster-rcnn", "faster-rcnn", "faster-rcnn"},
                                 GridModel{"retinanet", "standard", "standard"},
                                 GridModel{"light", "light", "light"}};

TrainOptions options_of(const BenchmarkCell& cell, const BenchmarkOptions& grid) {
  const auto* model = std::ranges::find(kGridModels, cell.model, &GridModel::name);
  if (model == kGridModels.end()) {
    fail<UsageError>("there is no model '{}'; there are: {}", cell.model,
                     fmt::join(benchmark_models(), ", "));
  }
  const bool smoke = is_single_class(cell.configuration);
  Architecture architecture =
      Architecture::preset(smoke ? model->smoke_preset : model->density_preset, grid.backbone);
  if (grid.side) architecture.short_side = architecture.long_side = *grid.side;
  TrainOptions options = grid.training;
  options.architecture = options.architecture.value_or(architecture);
  options.configuration = cell.configuration;
  if (options.negatives) options.negatives = training_split(*options.negatives);
  return options;
}

/// What would fail hours in fails now.
void check_grid(const Dataset& data, const Dataset& truth, const BenchmarkCallbacks& callbacks,
                const BenchmarkOptions& options) {
  if (options.minutes && !(*options.minutes > 0 && std::isfinite(*options.minutes)))
    fail<UsageError>("give either epochs or a number of minutes above 0");
  if (!callbacks.load_image) fail<UsageError>("a benchmark needs a function that loads pictures");
  if (!options.sequences.empty() && !callbacks.time_sequence)
    fail<UsageError>("a benchmark with sequences needs a function that times them");
  if (options.training.team.size > 1) fail<UsageError>("a benchmark runs in one process");
  const std::optional<Dataset>& negatives = options.training.negatives;
  for (const std::string& configuration : options.configurations) {
    configure(data, configuration, negatives ? &*negatives : nullptr);
    for (const std::string& model : options.models)
      check_options(options_of({model, configuration}, options).resolved(), 1);
  }
  std::vector<fs::path> inputs = options.sequences;
  for (const LabelledImage& image : truth.images) inputs.push_back(truth.path_of(image));
  for (const fs::path& path : inputs) {
    if (std::error_code ignored; !fs::exists(path, ignored))
      fail("{}: there is no such file or folder", path.string());
  }
}

void score_cell(BenchmarkCell& cell, const fs::path& model, const Dataset& truth,
                const BenchmarkCallbacks& callbacks, const BenchmarkOptions& options) {
  const auto detector = load_detector(
      model, {.device = options.training.device, .threads = options.training.threads});
  Report scores = TestSet(truth, {.configuration = cell.configuration})
                      .report(*detector, callbacks.load_image, callbacks.progress);
  cell.threshold = detector->info().threshold;
  cell.metrics = std::move(scores.metrics);
  cell.notes = std::move(scores.coco.notes);
  for (const fs::path& sequence : options.sequences)
    cell.fires.push_back(callbacks.time_sequence(*detector, sequence, {}, callbacks.progress));
}

}  // namespace

std::vector<std::string> benchmark_models() {
  std::vector<std::string> names(kGridModels.size());
  std::ranges::transform(kGridModels, names.begin(), &GridModel::name);
  return names;
}

std::vector<BenchmarkCell> benchmark(const Dataset& data, const Dataset& val,
                                     const fs::path& folder, const BenchmarkCallbacks& callbacks,
                                     const BenchmarkOptions& options) {
  const Dataset learnt = training_split(data);
  const Dataset truth = TestSet(val, {.negatives = options.val_negatives}).data();
  check_grid(learnt, truth, callbacks, options);
  const GridPlan plan(learnt, truth, options, callbacks.progress);

  const auto run = [&](BenchmarkCell cell) {
    const fs::path place = folder / cell.name();
    CellFile file(place, plan);
    if (file.read_figures(cell)) return cell;
    TrainOptions training = options_of(cell, options);
    if (options.minutes) {
      if (!file.epochs) file.epochs = epochs_in(*options.minutes, learnt, training, callbacks);
      training.epochs = *file.epochs;
    }
    file.write();
    const TrainResult trained = callbacks.train ? callbacks.train(learnt, place, training)
                                                : train({learnt}, {}, place, callbacks.load_image,
                                                        training, callbacks.progress);
    cell.steps = trained.steps;
    score_cell(cell, trained.best, truth, callbacks, options);
    file.write_figures(cell);
    return cell;
  };
  std::vector<BenchmarkCell> cells;
  for (const std::string& model : options.models) {
    for (const std::string& configuration : options.configurations) {
      cells.push_back(run({model, configuration}));
      if (callbacks.on_cell) callbacks.on_cell(cells.back());
    }
  }
  return cells;
}

}  // namespace firesight
