/// A watcher from its TOML file, as `firesight watch` makes it. Link `firesight::firesight`.
#pragma once

#include "firesight/flame.hpp"
#include "firesight/model.hpp"
#include "firesight/pipeline/cameras.hpp"

namespace firesight {

/// With the file's `model`: a file or folder, a flame model, or else the bundled one. A hub name is
/// not fetched. Throws what `read_watch_config`, `load_detector` and Watcher's constructor throw.
inline std::unique_ptr<Watcher> load_watcher(const std::filesystem::path& file,
                                             const RunOptions& options = {}) {
  const WatchConfig config = read_watch_config(file);
  const std::filesystem::path model = config.model;
  if (model.empty()) return make_watcher(load_detector(Model::bundled(), options), config);
  if (FlameDetector::is_stored_at(model))
    return make_watcher(FlameDetector::load(model, options.threads), config);
  return make_watcher(load_detector(model, options), config);
}

}  // namespace firesight
