/// From what a user names to a list of things to search.
#pragma once

#include "firesight/pipeline.hpp"

namespace firesight {

struct Source {
  enum class Kind : uint8_t { kPicture, kVideo, kUrl, kUnreadable };

  Kind kind;
  std::string location;  ///< May hold a password.
  std::string drawing;   ///< Its annotated copy's name: its own, made unique.
  std::string error;     ///< Why it is unreadable.

  /// Where its annotated copy goes, as a picture or as a video.
  [[nodiscard]] std::filesystem::path drawing_in(const std::filesystem::path& folder,
                                                 bool video) const;
};

struct SourceList {
  std::vector<Source> sources;
  int64_t skipped = 0, thumbnails = 0;
};

/// A file in a folder counts when its content or its name says picture or video, so that a damaged
/// one is reported. What `walk_folder` leaves out does not, and `options.draw` is not entered.
/// Throws as `check_outputs` does, for the outputs in `options`.
SourceList list_sources(const std::vector<std::string>& names, const ScanOptions& options,
                        const ProgressCallback& progress);

}  // namespace firesight
