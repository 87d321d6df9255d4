/// The cameras' part of the watcher's TOML file.
#pragma once

#include "firesight/watch/watch_config.hpp"
#include "watch/config_table.hpp"

namespace firesight {

/// What stands at the top for all cameras, and in each for itself.
void read_shared(Table& table, Camera& camera);

/// One [[camera]]. Its name is added to `names`.
CameraConfig read_camera(Table& table, const Camera& usual, const std::filesystem::path& folder,
                         std::set<std::string>& names);

}  // namespace firesight
