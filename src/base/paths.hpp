/// Comparing paths, and saying why one cannot be used.
#pragma once

#include <algorithm>
#include <filesystem>

#include "base/fail.hpp"
#include "firesight/base/url.hpp"

namespace firesight {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] inline void cannot(std::string_view verb, const std::filesystem::path& path,
                                std::error_code cause) {
  // The "path" may be a camera's URL, given where a file belongs.
  fail("{}: cannot {}: {}", redact(path.string()), verb, cause.message());
}

/// The one spelling of a path, which need not exist: absolute, without links, "." or "..".
inline std::filesystem::path resolved(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path real = std::filesystem::absolute(path, error);
  // The first pass takes "missing/../link" only as far as "link".
  for (int pass = 0; pass < 2 && !error; ++pass)
    real = std::filesystem::weakly_canonical(real, error);
  return error ? path : real;
}

/// Whether `path` is `folder` or lies in it. Both must be resolved.
inline bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace firesight
