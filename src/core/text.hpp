#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace firesight {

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
