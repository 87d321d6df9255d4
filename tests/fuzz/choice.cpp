// An input is a reply, and then any options of its own, each after a zero byte.
#include "firesight/scene/choice.hpp"

#include "fuzz.hpp"

using namespace firesight;

void fuzz(std::string_view input) {
  std::vector<std::string> options;
  for (size_t at = 0; (at = input.rfind('\0')) != input.npos; input = input.substr(0, at))
    options.emplace(options.begin(), input.substr(at + 1));
  const bool own = !options.empty();
  if (!own) options = {"A. Fire", "B. Smoke", "C. Both", "D. None of the above"};
  refusable([&] {
    const char letter = parse_choice(input, options).value_or('A');
    require(letter >= 'A' && letter <= (own ? 'Z' : 'D'), "a choice is an option");
  });
  const char published = parse_choice_as_published(input).value_or('A');
  require(published >= 'A' && published <= 'E', "the published script takes A to E");
}
