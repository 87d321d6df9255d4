/// Reading which option a model's reply chose.
///
/// `parse_choice` throws UsageError for a number of options out of range. Any thread may call these
/// functions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

/// The letter of the option that `reply` chose, or nothing where it chose none, several, or one
/// that does not exist. It never guesses.
///
/// Options may carry their letters, as in "A. Fire". Thinking, as in <think> tags, is not read. The
/// last declaration ("the answer is B") counts; without one, a letter that stands as a statement;
/// without that, an option's own words. What is denied, asked or listed is no choice.
FIRESIGHT_API std::optional<char> parse_choice(std::string_view reply,
                                               const std::vector<std::string>& options);

/// The letter from A to E that SAFIRE's published script would take, with its mistakes: it reads
/// "The answer is clearly B" as C, and nothing in "(B)".
FIRESIGHT_API std::optional<char> parse_choice_as_published(std::string_view reply);

}  // namespace firesight
