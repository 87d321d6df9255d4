/// CSV files as spreadsheets save them: with commas, semicolons or tabs, and any title lines.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

struct FIRESIGHT_API Row {
  std::vector<std::string> cells;  ///< As many as the header has.
  const std::vector<std::string>* header;
  bool decimal_comma;

  /// Throws Error, naming the column, for anything but a finite number.
  [[nodiscard]] double number(int column) const;
};

/// The first column with one of these names. Case, spaces, hyphens and underscores do not count.
FIRESIGHT_API std::optional<int> find_column(const std::vector<std::string>& header,
                                             std::initializer_list<std::string_view> names);

/// The header is the first line that `is_header` accepts; `expected` describes it for the error
/// when none does. Blank rows are skipped. An Error from `use` gets the file and line.
FIRESIGHT_API void read_table(const std::filesystem::path& path,
                              const std::function<bool(const std::vector<std::string>&)>& is_header,
                              const std::string& expected,
                              const std::function<void(const Row&)>& use);

}  // namespace firesight
