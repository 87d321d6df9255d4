#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.hpp"

namespace firesight {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// The start of a file's text, fit for a message.
inline std::string printable(std::string_view text, size_t most) {
  std::string shown(text.substr(0, most));
  for (char& c : shown) c = c >= ' ' && c <= '~' ? c : '?';
  return shown;
}

/// A finite number that is all of the text, whatever the locale.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// Calls `use(line, number)` for each line of a file's UTF-8 text, whatever ends it. An Error from
/// that gets the file's name and the line's number.
template <class Use>
void each_line(const std::string& name, std::string_view text, const Use& use) {
  if (text.find('\0') != std::string::npos)
    fail("{}: it is UTF-16 or not text; save it as UTF-8", name);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (int64_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    try {
      use(text.substr(0, end), number);
    } catch (const Error& error) {
      fail("{}: line {}: {}", name, number, error.what());
    }
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
}

/// ASCII only, whatever the locale: for schemes, extensions and parameter names.
inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

/// Where a class stands in a list. Labellers write "smoke" and "Smoke" for the same thing.
inline std::optional<int> find_class(const std::vector<std::string>& names, std::string_view name) {
  std::optional<int> found;
  for (int i = 0; i < std::ssize(names); ++i) {
    if (names[i] == name) return i;
    if (lower(names[i]) == lower(name)) found = i;
  }
  return found;
}

}  // namespace firesight
