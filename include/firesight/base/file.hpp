/// Reading whole files, and writing files that appear whole or not at all.
///
/// What cannot be read or written throws Error, naming the file. Any thread may call these
/// functions. An AtomicFile is for one thread at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight {

/// The bytes of a regular file. Throws Error, naming it, if it is unreadable or past `max_bytes`.
FIRESIGHT_API std::string read_file(const std::filesystem::path& path, int64_t max_bytes);

/// The first `count` bytes of a regular file, or all of a shorter one.
FIRESIGHT_API std::string read_head(const std::filesystem::path& path, int64_t count);

/// An output replaces only one of its own kind, so that results cannot take a model's place.
enum class OutputKind : uint8_t { kReport, kDetections, kDrawing, kPicture, kModel, kLabels };

/// Writes beside `path`, then takes its place on `commit`. Until then an earlier file stays as it
/// is. Missing folders are made. A device or pipe, such as /dev/stdout, is written directly.
///
/// Throws UsageError if the earlier file has to be spared (output.hpp). If such a file appears
/// later, `commit` keeps the output as a partial one and throws Error.
class FIRESIGHT_API AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path, OutputKind kind = OutputKind::kReport);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  /// Where the bytes lie until `commit`, for a library that writes by name.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  /// With `partial`, unfinished output is kept as NAME.partial.EXT and `path` is left alone.
  void commit(bool partial = false);
  /// Lets `commit` return before the disk has a new file, where files are many and easily made
  /// again. One that replaces another is still waited for, so that a power cut cannot take both.
  void hurry() { waits_ = replaces_; }

  /// Deletes the temporary files that killed writers of `path` left. No writer may be at work.
  static void remove_leftovers(const std::filesystem::path& path);

 private:
  std::filesystem::path name_, path_, temporary_;  ///< `name_` is `path_` as it was given.
  OutputKind kind_;
  std::FILE* stream_ = nullptr;
  bool direct_ = false, replaces_ = false, waits_ = true;
};

/// Has `fill` write into a hidden folder that then becomes `path`. Throws UsageError if that exists
/// and is no empty folder. What it holds is the user's data from then on, which outputs spare.
FIRESIGHT_API void write_folder(const std::filesystem::path& path,
                                const std::function<void(const std::filesystem::path&)>& fill);

/// Through an AtomicFile. A file that has to be spared, but already holds these bytes, is no error.
FIRESIGHT_API void write_file(const std::filesystem::path& path, std::string_view bytes,
                              OutputKind kind = OutputKind::kReport);

}  // namespace firesight
