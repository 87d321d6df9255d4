#include "core/scene/sheet.hpp"

#include <fmt/ranges.h>

#include "core/csv_text.hpp"
#include "core/data/table.hpp"
#include "core/scene/json_lines.hpp"
#include "core/scene/options.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

/// Before each id, so that a spreadsheet makes no number or date of it.
constexpr char kIdMark = '#';

bool has_decisions(const fs::path& sheet) {
  bool any = false;
  try {
    read_decisions(sheet, [&](const auto&, const auto&) { any = true; });
  } catch (const Error&) {
    return true;  // somebody has been at work on it
  }
  return any;
}

}  // namespace

std::string sheet_header() {
  // Without the mark, Excel does not take the file for UTF-8.
  return fmt::format("{}id,decision,reason,answer,votes,question,options,image,version\n",
                     kByteOrderMark);
}

std::string sheet_row(const Question& question, const fs::path& folder, std::string_view reason,
                      const std::string& votes) {
  return fmt::format("{},,{},{},{},{},{},{},{}\n", csv_text(kIdMark + question.id), reason,
                     letter_of(question.answer), csv_text(votes), csv_text(question.text),
                     csv_text(fmt::to_string(fmt::join(with_letters(question.options), " | "))),
                     csv_text(relative_name(question.image, folder)), kFormatVersion);
}

void read_decisions(const fs::path& sheet,
                    const std::function<void(const std::string&, const std::string&)>& use) {
  std::optional<int> id, decision, version;
  const auto is_header = [&](const std::vector<std::string>& header) {
    id = find_column(header, {"id"});
    decision = find_column(header, {"decision"});
    version = find_column(header, {"version"});
    return id && decision;
  };
  read_table(sheet, is_header, "the columns id and decision", [&](const Row& row) {
    if (row.cells[*decision].empty()) return;
    if (version && !row.cells[*version].empty() && row.number(*version) != kFormatVersion)
      fail("its format version is not {}", kFormatVersion);
    const std::string& marked = row.cells[*id];
    use(marked.substr(marked.starts_with(kIdMark) ? 1 : 0), lower(row.cells[*decision]));
  });
}

fs::path sheet_path(const fs::path& folder, int number) {
  return folder / (number == 1 ? "flagged.csv" : fmt::format("flagged-{}.csv", number));
}

fs::path free_sheet(const fs::path& folder) {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    fs::path path = sheet_path(folder, number);
    if (!fs::exists(path, ignored) || !has_decisions(path)) return path;
  }
}

}  // namespace firesight::scene
