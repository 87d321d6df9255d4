/// Options and their letters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace firesight::scene {

inline char letter_of(int64_t index) { return static_cast<char>('A' + index); }

struct Option {
  char letter;
  std::string text;
};

/// "B. Smoke", "b) Smoke", "(B) Smoke" or "B: Smoke".
std::optional<Option> split_letter(std::string_view option);

/// By their own letters if all have one, and else by their places.
std::vector<Option> lettered(const std::vector<std::string>& options);

/// As in "A. Fire".
std::vector<std::string> with_letters(const std::vector<std::string>& texts);

}  // namespace firesight::scene
