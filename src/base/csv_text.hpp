#pragma once

#include <string>

namespace firesight {

/// A CSV cell that a spreadsheet takes as text, never as a formula.
inline std::string csv_text(const std::string& text) {
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace firesight
