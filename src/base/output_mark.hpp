/// How firesight knows its own outputs again.
///
/// An output's mark is "VERSION KIND SIZE CRC32", with the checksum of its first 4 MiB. It is kept
/// in the extended attribute user.firesight. Where the file system has none, it is the content of
/// .firesight/NAME beside the file. A file without a mark, such as a copy or an output of 0.4.0 or
/// earlier, is known by how it starts, which leaves out pictures and video.
#pragma once

#include <filesystem>
#include <optional>

#include "firesight/base/file.hpp"

namespace firesight {

/// Marks `written`, which is about to be renamed to `target`. If that fails, the output is still
/// good, but may later be taken for somebody else's.
void mark_output(const std::filesystem::path& written, const std::filesystem::path& target,
                 OutputKind kind);

struct Origin {
  std::optional<OutputKind> kind;  ///< Empty unless firesight wrote the file as it is.
  bool changed = false;            ///< Whether it wrote something else there.
};

/// Of a regular file.
Origin origin_of(const std::filesystem::path& file);

std::string_view name_of(OutputKind kind);

}  // namespace firesight
