#include "firesight/base/file.hpp"

#include <memory>

#include "base/large_vector.hpp"
#include "base/paths.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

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

}  // namespace firesight
