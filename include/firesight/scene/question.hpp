/// Multiple-choice questions about pictures, and the JSON Lines files that hold them:
///
///     {"id": "7", "image": "images/7.jpg", "scenario": "Forest", "dimension": "Classification",
///      "question": "What is visible?", "options": ["A. Fire", "B. Smoke"], "answer": "B"}
///
/// `image` is relative to the file. `id` defaults to the question's place in it, from 0.
///
/// Any thread may call these functions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "firesight/export.hpp"

namespace firesight::scene {

inline constexpr int kMaxOptions = 10;

struct Question {
  std::string id{};
  std::filesystem::path image{};
  std::string scenario{}, group{}, dimension{};  ///< May be empty.
  std::string text{};
  std::vector<std::string> options{};  ///< Without their letters.
  int answer = 0;                      ///< An index into `options`.
};

/// What a model is given beside the question: the paper's four ablations.
enum class Input : uint8_t { kQuestion, kScenario, kImage, kBoth };

/// "question", "scenario", "image" or "both".
FIRESIGHT_API std::string_view name_of(Input input);
/// Throws UsageError for any other name.
FIRESIGHT_API Input input_named(std::string_view name);
inline bool has_image(Input input) { return input == Input::kImage || input == Input::kBoth; }

/// The text of SAFIRE's published script, with a line for the scenario where `input` has it.
FIRESIGHT_API std::string prompt(const Question& question, Input input);

/// In how many orders the options can be turned. "None of the above" keeps its place, and where an
/// option names others by letter there is only one order.
FIRESIGHT_API int count_rotations(const Question& question);
/// The options moved `steps` places on, with the answer following.
FIRESIGHT_API Question rotated(const Question& question, int steps);

/// One line of a file in `folder`. Throws Error, giving the cause.
FIRESIGHT_API Question parse_question(std::string_view line, const std::filesystem::path& folder);
/// The line for a file in `folder`, with its line end.
FIRESIGHT_API std::string to_jsonl(const Question& question, const std::filesystem::path& folder);

/// Checks the whole file, then hands over each question. Errors name the file, line and cause.
FIRESIGHT_API void read_questions(const std::filesystem::path& path,
                                  const std::function<void(const Question&)>& use);

}  // namespace firesight::scene
