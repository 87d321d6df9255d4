/// The CSV sheet on which a person decides about flagged questions.
#pragma once

#include "firesight/scene/question.hpp"

namespace firesight::scene {

std::string sheet_header();
/// `picture` is the identity of the question's picture.
std::string sheet_row(const Question& question, std::string_view picture,
                      const std::filesystem::path& folder, std::string_view reason,
                      const std::string& votes);

struct Decision {
  std::string id, word;  ///< The word is in lower case.
  /// Of the question that the person saw, if the sheet has that column.
  std::string digest;
  /// For a sheet of 0.4.0, which has not: its cells for the question, options and image, joined.
  std::string cells;

  /// Whether it was made about this question and picture. It was, if the sheet does not tell.
  [[nodiscard]] bool is_about(const Question& question, std::string_view picture,
                              const std::filesystem::path& folder) const;
};

/// Calls `use` for each row that has a decision.
void read_decisions(const std::filesystem::path& sheet,
                    const std::function<void(const Decision&)>& use);

/// flagged.csv, flagged-2.csv, ...
std::filesystem::path sheet_path(const std::filesystem::path& folder, int number);

/// The first of them in which nobody has decided anything.
std::filesystem::path free_sheet(const std::filesystem::path& folder);

}  // namespace firesight::scene
