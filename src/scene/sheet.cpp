#include "scene/sheet.hpp"

#include <fmt/ranges.h>

#include "base/csv_text.hpp"
#include "data/table.hpp"
#include "firesight/base/output.hpp"
#include "scene/json_lines.hpp"
#include "scene/options.hpp"
#include "scene/picture_identity.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

/// Before each id, so that a spreadsheet makes no number or date of it.
constexpr char kIdMark = '#';

std::string options_cell(const Question& question) {
  return fmt::to_string(fmt::join(with_letters(question.options), " | "));
}

std::string digest_cell(const Question& question, std::string_view picture) {
  const std::string shown =
      fmt::format("{}\n{}\n{}", question.text, options_cell(question), question.answer);
  return kIdMark + request_digest(shown, picture);
}

/// What is left of a text in any encoding that a spreadsheet saves.
std::string ascii_letters_and_digits(std::string_view text) {
  std::string kept = lower(text);
  std::erase_if(kept, [](char c) { return !((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')); });
  return kept;
}

bool has_decisions(const fs::path& sheet) {
  bool any = false;
  try {
    read_decisions(sheet, [&](const Decision&) { any = true; });
  } catch (const Error&) {
    return true;  // somebody has been at work on it
  }
  return any;
}

}  // namespace

std::string sheet_header() {
  // Without the mark, Excel does not take the file for UTF-8.
  return fmt::format("{}id,decision,reason,answer,votes,question,options,image,version,digest\n",
                     kByteOrderMark);
}

std::string sheet_row(const Question& question, std::string_view picture, const fs::path& folder,
                      std::string_view reason, const std::string& votes) {
  return fmt::format("{},,{},{},{},{},{},{},{},{}\n", csv_text(kIdMark + question.id), reason,
                     letter_of(question.answer), csv_text(votes), csv_text(question.text),
                     csv_text(options_cell(question)),
                     csv_text(relative_name(question.image, folder)), kFormatVersion,
                     digest_cell(question, picture));
}

bool Decision::is_about(const Question& question, std::string_view picture,
                        const fs::path& folder) const {
  if (!digest.empty()) return digest == digest_cell(question, picture);
  const std::string now =
      question.text + options_cell(question) + relative_name(question.image, folder);
  return cells.empty() || ascii_letters_and_digits(cells) == ascii_letters_and_digits(now);
}

void read_decisions(const fs::path& sheet, const std::function<void(const Decision&)>& use) {
  std::optional<int> id, decision, version, digest, question, options, image;
  const auto is_header = [&](const std::vector<std::string>& header) {
    id = find_column(header, {"id"});
    decision = find_column(header, {"decision"});
    version = find_column(header, {"version"});
    digest = find_column(header, {"digest"});
    question = find_column(header, {"question"});
    options = find_column(header, {"options"});
    image = find_column(header, {"image"});
    return id && decision;
  };
  read_table(sheet, is_header, "the columns id and decision", [&](const Row& row) {
    const std::vector<std::string>& cells = row.cells;
    if (cells[*decision].empty()) return;
    if (version && !cells[*version].empty() && row.number(*version) != kFormatVersion)
      fail("its format version is not {}", kFormatVersion);
    const std::string& marked = cells[*id];
    use({marked.substr(marked.starts_with(kIdMark) ? 1 : 0), lower(cells[*decision]),
         digest ? cells[*digest] : "",
         question && options && image ? cells[*question] + cells[*options] + cells[*image] : ""});
  });
}

fs::path sheet_path(const fs::path& folder, int number) {
  return folder / (number == 1 ? "flagged.csv" : fmt::format("flagged-{}.csv", number));
}

fs::path free_sheet(const fs::path& folder) {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    fs::path path = sheet_path(folder, number);
    if (!fs::exists(path, ignored) || (may_replace(path) && !has_decisions(path))) return path;
  }
}

}  // namespace firesight::scene
