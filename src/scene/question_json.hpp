/// Questions to and from rows of JSON.
#pragma once

#include "firesight/scene/question.hpp"
#include "scene/json_lines.hpp"

namespace firesight::scene {

/// Reads "question", "options" and "answer" alone.
Question read_choices(const Json& row);
/// The id is empty if the row has none.
Question read_question(const Json& row, const std::filesystem::path& folder);
OrderedJson question_row(const Question& question, const std::filesystem::path& folder);

}  // namespace firesight::scene
