/// Joins the scene tools to picture files and to a chat endpoint. Link `firesight::pipeline`.
///
/// A setting out of range throws UsageError, and a folder that is missing or has no pictures Error.
/// Any thread may call these functions.
#pragma once

#include "firesight/net/chat.hpp"
#include "firesight/scene/generate.hpp"

namespace firesight::scene {

struct ConnectOptions {
  int concurrency = 16;
  int max_side = 0;  ///< Shrinks larger pictures. 0 keeps their size, as SAFIRE does.
};

/// Sends nothing yet. Pictures go upright, as JPEG, without their metadata.
FIRESIGHT_API LanguageModel connect(const Endpoint& endpoint, const ConnectOptions& options = {});

/// The pictures under `folder`, by name. Each is of `scenario`, or else of the first folder beneath
/// `folder` that holds it.
FIRESIGHT_API std::vector<SceneImage> list_images(const std::filesystem::path& folder,
                                                  const std::string& scenario = {},
                                                  const ProgressCallback& progress = {});

}  // namespace firesight::scene
