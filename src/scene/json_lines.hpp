/// JSON Lines files of any length, read through once and then by place.
#pragma once

#include <filesystem>
#include <functional>

#include "base/json.hpp"

namespace firesight::scene {

using OrderedJson = nlohmann::ordered_json;

inline constexpr int kFormatVersion = 1;

struct LinePlace {
  uint64_t offset : 40 = 0;
  uint64_t size : 24 = 0;
};

class JsonLines {
 public:
  explicit JsonLines(const std::filesystem::path& path);
  JsonLines(const JsonLines&) = delete;
  JsonLines& operator=(const JsonLines&) = delete;
  ~JsonLines();

  /// Skips blank lines. An Error from `use` gets the file and line. With `may_be_torn`, a last line
  /// that a killed writer left unfinished is skipped. Returns where the last whole line ends.
  int64_t each(const std::function<void(const Json&, LinePlace)>& use,
               bool may_be_torn = false) const;

  /// Any thread may call this.
  [[nodiscard]] Json at(LinePlace place) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  /// Adds up to `count` bytes from `offset` on, and says whether there were any.
  bool read(int64_t offset, size_t count, std::string& bytes) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// An object whose "version", if it has one, is known.
Json parse_row(std::string_view line);

/// A member as text without outer spaces. Numbers count, and a missing or null one is empty.
std::string text_in(const Json& row, const char* key);
std::string as_text(const Json& value, std::string_view what);

/// The line for `row`, with the format's version first.
std::string versioned_line(const OrderedJson& row);

/// How a file in `folder` names `path`.
std::string relative_name(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace firesight::scene
