/// A training run's folder: its lock, its checkpoints, and whether a run may go on from them.
#pragma once

#include "base/folder_lock.hpp"
#include "firesight/base/tensor_file.hpp"
#include "nn/train/training_data.hpp"

namespace firesight {

struct RunState {
  int64_t step = 0;
  double loss = 0;  ///< A running mean.
  std::vector<Validation> history;
};

class RunFolder {
 public:
  /// Locks a folder that exists, and reads its checkpoint. Throws Error if another run is using it.
  explicit RunFolder(std::filesystem::path folder);

  using Path = std::filesystem::path;
  static Path best_in(const Path& folder) { return folder / "best.safetensors"; }
  static Path last_in(const Path& folder) { return folder / "last.safetensors"; }
  [[nodiscard]] const Path& path() const { return folder_; }
  [[nodiscard]] Path best() const { return best_in(folder_); }
  [[nodiscard]] Path last() const { return last_in(folder_); }

  /// The fingerprint of the data of the run in the folder, or "".
  [[nodiscard]] std::string stored_data() const;
  /// Makes the folder this run's, and hands over the last checkpoint and its state; nothing in a
  /// new folder. Throws UsageError, naming what differs, where the folder holds another run.
  [[nodiscard]] std::optional<std::pair<TensorFile, RunState>> claim(
      const TrainingData& data, const TrainOptions& options, const Model& start,
      const ProgressCallback& progress);
  void write(TensorFile checkpoint, const RunState& state) const;

 private:
  void open();

  std::filesystem::path folder_;
  std::string settings_;  ///< JSON of all that decides the weights.
  std::optional<FolderLock> lock_;
  std::optional<TensorFile> checkpoint_;
};

/// Rank 0's fingerprint, for each of a team. All of them must ask.
std::string share_fingerprint(const std::string& fingerprint, const ProcessGroup& team);

}  // namespace firesight
