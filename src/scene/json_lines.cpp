#include "scene/json_lines.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "firesight/base/file.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

constexpr size_t kChunkBytes = 1 << 16, kMaxLineBytes = (1 << 24) - 1;

[[noreturn]] void cannot_read(const fs::path& path) {
  fail("{}: cannot read: {}", path.string(), std::generic_category().message(errno));
}

}  // namespace

JsonLines::JsonLines(const fs::path& path) : path_(path) {
  const std::string head = read_head(path, 2);
  naming(path, [&] { refuse_utf16(head); });
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) cannot_read(path);
}

JsonLines::~JsonLines() { ::close(descriptor_); }

bool JsonLines::read(int64_t offset, size_t count, std::string& bytes) const {
  const size_t before = bytes.size();
  bytes.resize(before + count);
  const ssize_t got = ::pread(descriptor_, bytes.data() + before, count, offset);
  if (got < 0) cannot_read(path_);
  bytes.resize(before + got);
  return got > 0;
}

int64_t JsonLines::each(const std::function<void(const Json&, LinePlace)>& use,
                        bool may_be_torn) const {
  std::string bytes;
  int64_t base = 0, number = 1;  // `bytes` starts at `base`
  size_t start = 0;
  bool more = true, after_return = false;
  for (size_t end = 0; more || start < bytes.size();) {
    while (end < bytes.size() && bytes[end] != '\n' && bytes[end] != '\r') ++end;
    if (end - start > kMaxLineBytes)
      fail("{}: line {}: it is longer than the limit of 16 MiB", path_.string(), number);
    if (end == bytes.size() && more) {
      bytes.erase(0, start);
      base += static_cast<int64_t>(start);
      end -= std::exchange(start, 0);
      more = read(base + std::ssize(bytes), kChunkBytes, bytes);
      continue;
    }
    std::string_view line = std::string_view(bytes).substr(start, end - start);
    if (line.starts_with(kByteOrderMark) && trim(line.substr(3)).empty()) line = {};
    if (may_be_torn && end == bytes.size() && !Json::accept(line)) break;
    try {
      if (!trim(line).empty()) use(parse_row(line), {base + start, line.size()});
    } catch (const Error& error) {
      fail("{}: line {}: {}", path_.string(), number, error.what());
    }
    if (!after_return || !line.empty() || bytes[end] != '\n') ++number;
    after_return = bytes[end] == '\r';
    start = end = std::min(end + 1, bytes.size());
  }
  return base + static_cast<int64_t>(start);
}

Json JsonLines::at(LinePlace place) const {
  std::string line;
  read(static_cast<int64_t>(place.offset), place.size, line);
  Json row = Json::parse(line, nullptr, false);
  if (!row.is_object()) fail("{}: it was changed while it was in use", path_.string());
  return row;
}

Json parse_row(std::string_view line) {
  if (trim(line).starts_with('[') || trim(line) == "{")
    fail("it must be JSON Lines, with one whole object on each line");
  Json row;
  try {
    row = parse_json(line);
  } catch (const Error& error) {
    const std::string_view cause = error.what();  // its own count of lines is always 1
    const size_t column = cause.find("column");
    fail("{}", column == cause.npos ? cause : cause.substr(column));
  }
  if (!row.is_object()) fail("it must be a JSON object");
  const std::string version = text_in(row, "version");
  if (!version.empty() && parse_number(version) != kFormatVersion)
    fail("its format version is {}, and this firesight reads {}", printable(version, 20),
         kFormatVersion);
  return row;
}

std::string as_text(const Json& value, std::string_view what) {
  if (value.is_string()) return std::string(trim(value.get_ref<const std::string&>()));
  if (value.is_structured()) fail("\"{}\" must be text, not a list or object", what);
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_null() ? "" : value.dump();
}

std::string text_in(const Json& row, const char* key) {
  const auto found = row.find(key);
  return found == row.end() ? "" : as_text(*found, key);
}

std::string versioned_line(const OrderedJson& row) {
  return fmt::format("{{\"version\":{},{}\n", kFormatVersion, dump_json(row).substr(1));
}

std::string relative_name(const fs::path& path, const fs::path& folder) {
  // Links among the folders decide where ".." leads. The file keeps its own name.
  std::error_code error;
  const fs::path full = fs::absolute(path);
  const fs::path way = fs::relative(full.parent_path(), fs::absolute(folder / "."), error);
  return error || way.empty() ? full : (way / path.filename()).lexically_normal();
}

}  // namespace firesight::scene
