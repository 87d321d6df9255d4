/// The TOML file of `firesight watch`, which docs/watch.md describes. Link `firesight::watch`.
///
/// Any thread may read one, as long as no other changes the environment.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "firesight/watcher.hpp"

namespace firesight {

inline constexpr size_t kMaxCameras = 5000;

struct CameraConfig {
  Camera camera;       ///< Without its source.
  std::string source;  ///< A URL, which may hold a password; a video file; or a folder.
};

struct WebhookConfig {
  std::string name, url;
  std::string token{};          ///< Sent as a bearer token.
  bool picture = true;          ///< Whether messages carry their evidence.
  double timeout_seconds = 10;  ///< For one whole exchange.
  /// False where `name` only tells its place in the file. Its queue is then known by its address.
  bool named = true;
};

struct OpinionConfig {
  std::string url, model;
  std::string api_key{};
  std::string question =
      "A camera raised a wildfire alert on the outlined part of this picture. Is it wildfire "
      "smoke, another fire, or something else such as cloud, fog or dust? Answer in one sentence.";
  double timeout_seconds = 120;
};

struct WatchConfig {
  WatchOptions options{};
  std::string model{};  ///< For `load_watcher`. Empty: the bundled one.
  std::vector<CameraConfig> cameras{};
  std::vector<WebhookConfig> webhooks{};
  std::optional<OpinionConfig> second_opinion{};
};

/// Paths are relative to the file, and ${NAME} in a secret or an address is that environment
/// variable. Throws UsageError with the line at fault, and never with a secret.
FIRESIGHT_API WatchConfig read_watch_config(const std::filesystem::path& path);

}  // namespace firesight
