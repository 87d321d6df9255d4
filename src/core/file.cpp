#include "firesight/file.hpp"

#include <unistd.h>

#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "core/fail.hpp"
#include "core/large_vector.hpp"
#include "firesight/url.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void cannot(std::string_view verb, const fs::path& path, std::error_code cause) {
  // The "path" may be a camera's URL, given where a file belongs.
  fail("{}: cannot {}: {}", redact(path.string()), verb, cause.message());
}

int64_t regular_size(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) cannot("read", path, error);
  if (!fs::is_regular_file(status)) {
    fail("{}: {}", path.string(), fs::is_directory(status) ? "is a folder" : "not a regular file");
  }
  const auto size = fs::file_size(path, error);
  if (error) cannot("read", path, error);
  return static_cast<int64_t>(size);
}

std::string read_bytes(const fs::path& path, int64_t count) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
  if (!stream) cannot("read", path, last_error());
  constexpr int64_t kSpare = 64;  // what a JSON parser may ask for, without a copy
  std::string bytes;
  reserve_large(bytes, count + kSpare);
  bytes.resize(count);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  if (std::ferror(stream.get()) != 0) cannot("read", path, last_error());
  return bytes;
}

/// Cut short so that the temporary's name fits wherever the final one does.
std::string temporary_prefix(const fs::path& path) {
  return fmt::format(".{}.tmp-", path.filename().string().substr(0, 200));
}

}  // namespace

std::string read_file(const fs::path& path, int64_t max_bytes) {
  const int64_t size = regular_size(path);
  if (size > max_bytes) {
    fail("{}: the file is too large: {} bytes are over the limit of {} MiB", path.string(), size,
         max_bytes >> 20);
  }
  return read_bytes(path, size);
}

std::string read_head(const fs::path& path, int64_t count) {
  return read_bytes(path, std::min(count, regular_size(path)));
}

AtomicFile::AtomicFile(const fs::path& path) : path_(path), temporary_(path) {
  std::error_code error;
  const fs::file_status earlier = fs::status(path, error);
  if (fs::is_directory(earlier)) fail("{}: cannot write: it is a folder", path.string());
  // /dev/stdout may lead to a regular file, which is the shell's to keep.
  direct_ = fs::is_other(earlier) || path == "/dev/stdout";
  if (!direct_) {
    if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path, error);
    fs::create_directories(fs::absolute(path_).parent_path(), error);
    if (error) cannot("write", path, error);
    temporary_ = path_.parent_path() /
                 fmt::format("{}{:08x}", temporary_prefix(path_), std::random_device{}());
  }
  stream_ = std::fopen(temporary_.c_str(), direct_ ? "abe" : "wbxe");
  if (stream_ == nullptr) cannot("write", path, last_error());
  replaces_ = fs::is_regular_file(earlier) && !direct_;
  if (replaces_) fs::permissions(temporary_, earlier.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  std::error_code ignored;
  if (!direct_) fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size() ||
      (direct_ && std::fflush(stream_) != 0)) {
    cannot("write", path_, last_error());
  }
}

void AtomicFile::commit(bool partial) {
  if (direct_) return;
  fs::path target = path_;
  if (partial) target.replace_extension(".partial" + path_.extension().string());
  if (std::fflush(stream_) != 0 || (waits_ && ::fsync(::fileno(stream_)) != 0) ||
      std::rename(temporary_.c_str(), target.c_str()) != 0) {
    cannot("write", target, last_error());
  }
}

void AtomicFile::remove_leftovers(const fs::path& path) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix(path))) {
      fs::remove(entry, ignored);
    }
  }
}

void write_folder(const fs::path& path, const std::function<void(const fs::path&)>& fill) {
  const fs::path target = (fs::absolute(path) / "").lexically_normal().parent_path();
  std::error_code ignored;
  if (fs::exists(target, ignored) &&
      !(fs::is_directory(target, ignored) && fs::is_empty(target, ignored))) {
    fail<UsageError>("{}: it would be overwritten; name a new folder", path.string());
  }
  const fs::path staging = target.parent_path() /
                           fmt::format("{}{:x}", temporary_prefix(target), std::random_device()());
  try {
    fs::create_directories(staging);
    fill(staging);
    fs::rename(staging, target);
  } catch (const fs::filesystem_error& error) {
    fs::remove_all(staging, ignored);
    cannot("write", path, error.code());
  } catch (...) {
    fs::remove_all(staging, ignored);
    throw;
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace firesight
