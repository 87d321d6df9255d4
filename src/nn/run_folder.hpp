/// A training run's folder: its lock, its checkpoints, and whether a run may go on from them.
#pragma once

#include "core/folder_lock.hpp"
#include "firesight/tensor_file.hpp"
#include "nn/training_data.hpp"

namespace firesight {

struct RunState {
  int64_t step = 0;
  double loss = 0;  ///< A running mean.
  std::vector<Validation> history;
};

class RunFolder {
 public:
  /// Makes the folder. Throws Error if another run is using it.
  RunFolder(const std::filesystem::path& folder, const TrainingData& data,
            const TrainOptions& options, const Model& start);

  using Path = std::filesystem::path;
  static Path best_in(const Path& folder) { return folder / "best.safetensors"; }
  static Path last_in(const Path& folder) { return folder / "last.safetensors"; }
  /// The fingerprint of the data of the run in rank 0's folder, or "". All of a team must ask.
  static std::string data_in(const Path& folder, const Team& team);
  [[nodiscard]] const Path& path() const { return folder_; }
  [[nodiscard]] Path best() const { return best_in(folder_); }
  [[nodiscard]] Path last() const { return last_in(folder_); }

  /// The last checkpoint and its state; nothing in a new folder. Throws UsageError, naming what
  /// differs, where the folder holds another run.
  [[nodiscard]] std::optional<std::pair<TensorFile, RunState>> read() const;
  void write(TensorFile checkpoint, const RunState& state) const;

 private:
  std::filesystem::path folder_;
  std::string settings_;  ///< JSON of all that decides the weights.
  FolderLock lock_;
};

}  // namespace firesight
