#include "scene/options.hpp"

#include "base/text.hpp"

namespace firesight::scene {

std::optional<Option> split_letter(std::string_view option) {
  option = trim(option);
  if (option.starts_with('(')) option.remove_prefix(1);
  if (option.size() < 2 || option.find_first_of(".):") != 1) return std::nullopt;
  const char letter = lower(option.substr(0, 1))[0];
  if (letter < 'a' || letter > 'z') return std::nullopt;
  return Option{letter_of(letter - 'a'), std::string(trim(option.substr(2)))};
}

std::vector<Option> lettered(const std::vector<std::string>& options) {
  std::vector<Option> own;
  std::vector<Option> by_place;
  for (const std::string& option : options) {
    const std::optional<Option> split = split_letter(option);
    if (split && std::ranges::count(own, split->letter, &Option::letter) == 0)
      own.push_back(*split);
    const char place = letter_of(std::ssize(by_place));
    by_place.push_back(split && split->letter == place ? *split
                                                       : Option{place, std::string(trim(option))});
  }
  return own.size() == options.size() ? own : by_place;
}

std::vector<std::string> with_letters(const std::vector<std::string>& texts) {
  std::vector<std::string> options;
  options.reserve(texts.size());
  for (const std::string& text : texts)
    options.push_back(fmt::format("{}. {}", letter_of(std::ssize(options)), text));
  return options;
}

}  // namespace firesight::scene
