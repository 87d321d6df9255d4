/// A model's reply as a row of words and punctuation, without its markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firesight::scene {

struct Word {
  std::string text;      ///< In lower case, with small numbers as digits; or one of ".,:;?/-\n".
  bool capital = false;  ///< It starts with one.
  bool closed = false;   ///< A bracket, quote or emphasis ends right after it.
  bool opened = false;   ///< A round bracket starts before it.
  bool glued = false;    ///< No space comes before it.

  /// `words` holds them between spaces: " is was ".
  [[nodiscard]] bool among(std::string_view words) const;
  [[nodiscard]] bool is_mark() const { return among(" . , : ; ? / - \n "); }
};

/// Answer tags and LaTeX's boxes become "answer:".
std::vector<Word> split_words(std::string_view text);

}  // namespace firesight::scene
