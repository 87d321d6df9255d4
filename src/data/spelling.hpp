/// Finds a class that is only another one mistyped.
#pragma once

#include <map>

#include "base/text.hpp"

namespace firesight {

/// Whether one slip of the keys leads from one to the other: a character more, another one, or two
/// exchanged. Names that are short, or that differ in a number, are meant so.
inline bool one_slip_apart(std::string_view a, std::string_view b) {
  if (std::min(a.size(), b.size()) < 4) return false;
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string::npos;
  };
  if (has_digit(a) || has_digit(b)) return false;
  const bool exchanged = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return exchanged || std::max(a.size(), b.size()) == 1;
}

/// From each class's number of boxes: a description of each that is one slip from a class with at
/// least ten times as many.
inline std::vector<std::string> misspelt_classes(const std::map<std::string, int64_t>& boxes) {
  std::vector<std::string> found;
  for (const auto& [name, count] : boxes) {
    const auto meant =
        std::ranges::find_if(boxes, [&, &own = name, few = count](const auto& other) {
          return other.second >= 10 * few && one_slip_apart(lower(own), lower(other.first));
        });
    if (meant == boxes.end()) continue;
    found.push_back(fmt::format(R"("{}" ({}) looks like a misspelling of "{}" ({} boxes))", name,
                                count, meant->first, meant->second));
  }
  return found;
}

}  // namespace firesight
