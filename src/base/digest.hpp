/// Knowing an input by its content, for caches and for work that is resumed.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight {

/// XXH3 of 128 bits, as the 32 hex digits that `xxhsum -H2` prints. Stored files hold these, so the
/// function must never change. It tells inputs apart, and is no defence against a forger.
FIRESIGHT_API std::string digest(std::string_view bytes);

/// The digest of a regular file's bytes, which are read in pieces. Throws Error, naming the file,
/// if it cannot be read. Any number of threads may call it.
FIRESIGHT_API std::string digest_file(const std::filesystem::path& path);

}  // namespace firesight
