/// The CSV sheet on which a person decides about flagged questions.
#pragma once

#include "firesight/scene/question.hpp"

namespace firesight::scene {

std::string sheet_header();
std::string sheet_row(const Question& question, const std::filesystem::path& folder,
                      std::string_view reason, const std::string& votes);

/// Calls `use(id, decision)` for each row that has a decision, which is in lower case.
void read_decisions(const std::filesystem::path& sheet,
                    const std::function<void(const std::string&, const std::string&)>& use);

/// flagged.csv, flagged-2.csv, ...
std::filesystem::path sheet_path(const std::filesystem::path& folder, int number);

/// The first of them in which nobody has decided anything.
std::filesystem::path free_sheet(const std::filesystem::path& folder);

}  // namespace firesight::scene
