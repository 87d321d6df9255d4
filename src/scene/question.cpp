#include "firesight/scene/question.hpp"

#include <fmt/ranges.h>

#include <array>

#include "base/text.hpp"
#include "firesight/scene/taxonomy.hpp"
#include "scene/options.hpp"

namespace firesight::scene {
namespace {

constexpr std::array<std::string_view, 4> kInputNames{"question", "scenario", "image", "both"};

/// As "Both A and B" does.
bool names_letters(std::string_view option, size_t options) {
  const std::string text = fmt::format(" {} ", option);
  int letters = 0;
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    const auto apart = [](char c) {
      return std::string_view(" ,.()&/").find(c) != std::string::npos;
    };
    if (text[at] >= 'A' && text[at] < letter_of(static_cast<int64_t>(options)) &&
        apart(text[at - 1]) && apart(text[at + 1]))
      ++letters;
  }
  return letters >= 2;
}

std::vector<int> movable_options(const Question& question) {
  std::vector<int> movable;
  for (int i = 0; i < std::ssize(question.options); ++i) {
    if (names_letters(question.options[i], question.options.size())) return {};
    if (lower(question.options[i]).find("of the above") == std::string::npos) movable.push_back(i);
  }
  return movable;
}

}  // namespace

std::string_view name_of(Input input) { return kInputNames.at(static_cast<size_t>(input)); }

Input input_named(std::string_view name) {
  const auto* found = std::ranges::find(kInputNames, name);
  if (found == kInputNames.end()) {
    fail<UsageError>("an input is one of {}, not \"{}\"", fmt::join(kInputNames, ", "),
                     printable(name, 40));
  }
  return static_cast<Input>(found - kInputNames.begin());
}

std::string prompt(const Question& question, Input input) {
  const int64_t last = std::ssize(question.options) - 1;
  std::string letters;
  for (int64_t i = 0; i < last; ++i)
    letters += fmt::format("{}{} ", letter_of(i), last > 1 ? "," : "");
  const bool named = input == Input::kScenario || input == Input::kBoth;
  return fmt::format(
      "Answer with the option letter ({}or {}) only from the given choices directly.\n\n"
      "{}Question: {}\n{}\n\nAnswer:",
      letters, letter_of(last),
      named ? fmt::format("Scenario: {}\n", label_words(question.scenario)) : "", question.text,
      fmt::join(with_letters(question.options), "\n"));
}

int count_rotations(const Question& question) {
  return std::max(1, static_cast<int>(movable_options(question).size()));
}

Question rotated(const Question& question, int steps) {
  check_range("steps", steps, 0, 1e9);
  Question result = question;
  const std::vector<int> movable = movable_options(question);
  for (size_t i = 0; i < movable.size(); ++i) {
    const int to = movable[(i + steps) % movable.size()];
    result.options[to] = question.options[movable[i]];
    if (movable[i] == question.answer) result.answer = to;
  }
  return result;
}

}  // namespace firesight::scene
