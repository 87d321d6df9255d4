/// Nemo's benchmark: a grid of models and dataset configurations, each trained and scored.
/// Link `firesight::nn`.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "firesight/detection_times.hpp"
#include "firesight/export.hpp"
#include "firesight/report.hpp"
#include "firesight/train.hpp"

namespace firesight {

/// The names that `BenchmarkOptions::models` may hold.
FIRESIGHT_API std::vector<std::string> benchmark_models();

struct BenchmarkOptions {
  std::vector<std::string> models{"detr", "faster-rcnn", "retinanet"};  ///< These are the paper's.
  std::vector<std::string> configurations{"sc", "sce"};                 ///< See `configure`.
  std::optional<Dataset> val_negatives{};          ///< For the false positive rate.
  std::vector<std::filesystem::path> sequences{};  ///< FIgLib folders, for the time to detection.
  /// In place of `training.epochs`, each model gets the epochs that it manages in this time.
  std::optional<double> minutes{};
  std::string backbone{};     ///< Empty: each model's own.
  std::optional<int> side{};  ///< The longest that an image is scaled to. Unset: each model's own.
  /// For every cell, with the negatives of the configurations. The grid sets `configuration`, and
  /// `architecture` where that is unset.
  TrainOptions training{};
};

/// One model, trained on one configuration.
struct BenchmarkCell {
  std::string model, configuration;
  int64_t steps = 0;
  float threshold = 0;
  std::vector<std::pair<std::string, Estimate>> metrics{};  ///< As in Report.
  std::vector<FireTime> fires{};                            ///< One for each sequence.
  Notes notes{};                                            ///< As in Evaluation.

  /// Also the name of its folder.
  [[nodiscard]] std::string name() const { return model + "-" + configuration; }
};

/// All but `load_image` are called on the calling thread.
struct BenchmarkCallbacks {
  ImageLoader load_image;  ///< Such as `read_image`.
  /// Needed for sequences: give `time_sequence` of firesight/pipeline.hpp.
  std::function<FireTime(const Detector&, const std::filesystem::path&, std::optional<float>,
                         const ProgressCallback&)>
      time_sequence{};
  ProgressCallback progress{};
  std::function<void(const BenchmarkCell&)> on_cell{};  ///< Told of each cell once it is done.
  /// Trains one cell in its folder. Unset: `train`.
  std::function<TrainResult(const Dataset&, const std::filesystem::path&, const TrainOptions&)>
      train{};
  std::function<double()> clock{};  ///< Seconds, for `minutes`. Unset: the steady clock.
};

/// Trains each model on each configuration of `data` and scores it on `val`. Checkpoints and
/// thresholds are chosen on scenes set aside from `data`, never on `val`.
///
/// Each cell has a folder under `folder`, with its run and cell.json. The same call again resumes,
/// also on other hardware, and one with more models or configurations adds them. Calls at the same
/// time need different folders.
///
/// @throws UsageError for a wrong option, and for a cell's folder that holds a run with other
///   pictures, labels, sequences, weights or settings. Files count by their content.
/// @throws Error for a missing input, before any training, and for a damaged or newer cell.json.
FIRESIGHT_API std::vector<BenchmarkCell> benchmark(const Dataset& data, const Dataset& val,
                                                   const std::filesystem::path& folder,
                                                   const BenchmarkCallbacks& callbacks,
                                                   const BenchmarkOptions& options = {});

}  // namespace firesight
