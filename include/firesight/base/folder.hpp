/// Listing the files in a folder, without what servers and desktops put beside them.
///
/// These are left out:
/// - Hidden files and folders, and system folders such as @eaDir, __MACOSX and $RECYCLE.BIN.
/// - A thumbnail beside its original: NAME_thumb.jpg, tn_NAME.jpg, NAME.thm or thumb/NAME.jpg.
///   NAME_small.jpg and NAME-150x150.jpg count only if they have under half the original's bytes.
/// - A folder called thumbs or thumbnails, unless its parent has no other pictures or video.
///
/// The folder that is named is always entered, whatever it is called. Links are followed, but no
/// folder is entered twice, and none above the named one. Threads may list at the same time, and
/// files and folders may come and go meanwhile.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "firesight/base/progress.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct FolderListing {
  struct Unreadable {
    std::filesystem::path folder;
    std::string error;  ///< Names the folder and the cause.
  };

  /// At any depth, sorted. Broken links are among them, so that their reader can report them.
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> thumbnails;  ///< The files that were left out as such.
  int64_t skipped = 0;  ///< Hidden files, pipes, devices, and links such as latest.jpg.
  std::vector<Unreadable> unreadable;  ///< The named folder may be one.
};

struct WalkOptions {
  std::filesystem::path without{};  ///< A folder that is not entered.
  ProgressCallback progress{};      ///< Called for each folder.
};

/// Goes on after a folder that cannot be read. Throws only what `options.progress` throws.
FIRESIGHT_API FolderListing walk_folder(const std::filesystem::path& folder,
                                        const WalkOptions& options = {});

/// The `files` of `walk_folder`. Throws Error, naming it, if any folder cannot be read.
FIRESIGHT_API std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder);

/// Whether the name's extension is a video's, readable or not.
FIRESIGHT_API bool has_video_name(const std::filesystem::path& path);

}  // namespace firesight
