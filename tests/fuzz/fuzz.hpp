/// What the fuzz targets share. `tests/sanitize fuzz` builds and runs them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "../cpp/scratch.hpp"
#include "firesight/base/error.hpp"

/// Each target defines this.
void fuzz(std::string_view input);

/// Bad input may end in an Error. Any other exception is a finding.
template <class Work>
void refusable(const Work& work) {
  try {
    work();
  } catch (const firesight::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
}

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "not true: %s\n", what);
  std::abort();
}

/// Writes a file in this process's own folder, without waiting for the disk.
inline std::filesystem::path stage(const char* name, std::string_view bytes) {
  static const Scratch scratch;
  std::filesystem::path path = scratch.path / name;
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::remove(path);  // ext4 flushes a file that is written over
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}
