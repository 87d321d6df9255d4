/// The places where a reply speaks of an option, and what it does with it there.
#pragma once

#include <cstdint>

#include "scene/options.hpp"
#include "scene/words.hpp"

namespace firesight::scene {

/// How firmly a mention chooses, from not at all.
enum class Stance : uint8_t {
  kPassing,    ///< "smoke rises", "plan B"
  kDescribed,  ///< "It is smoke."
  kNamed,      ///< "option B", "(B)", "Smoke."
  kStated,     ///< "B.", "so B", "B is correct"
  kDeclared,   ///< "The answer is B", "I choose smoke"
};

struct Mention {
  static constexpr char kUnclear = '?';

  char letter;         ///< kUnclear for several at once, or a letter with another option's words.
  int64_t begin, end;  ///< In words.
  bool by_letter = false;
  bool with_text = false;
  bool denied = false;  ///< Or only supposed or asked.
  Stance stance = Stance::kPassing;
};

/// A reply's words. Before the first and after the last, there are line ends.
class Passage {
 public:
  explicit Passage(std::string_view text) : words_(split_words(text)) {}

  const Word& operator[](int64_t at) const {
    static const Word line_end{"\n"};
    return at >= 0 && at < size() ? words_[at] : line_end;
  }
  [[nodiscard]] int64_t size() const { return std::ssize(words_); }

 private:
  std::vector<Word> words_;
};

/// In order. The letter of a mention need not be that of an option.
std::vector<Mention> find_mentions(const Passage& words, const std::vector<Option>& options);

}  // namespace firesight::scene
