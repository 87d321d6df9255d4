#include "scene/words.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"

namespace firesight::scene {
namespace {

constexpr auto kNone = std::string::npos;

constexpr auto kSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"<answer>", " answer: "},
    {"<ANSWER>", " answer: "},
    {"</answer>", "\n"},
    {"</ANSWER>", "\n"},
    {"<|begin_of_box|>", " answer: "},
    {"<|end_of_box|>", "\n"},
    {"\\boxed", " answer: "},
    {"\\textbf", " "},
    {"\\text", " "},
    {"\\mathbf", " "},
    {"\\mathrm", " "},
    {"<b>", "*"},
    {"</b>", "*"},
    {"<strong>", "*"},
    {"</strong>", "*"},
    {"<|im_end|>", "\n"},
    {"<end_of_utterance>", "\n"},
    {"</s>", "\n"},
    {"答案", " answer "},
    {"不是", " not "},
    {"不选", " not "},
    {"选择", " choose "},
    {"选项", " option "},
    {"选", " choose "},
    {"是", " is "},
    {"或", " or "},
    {"：", ":"},
    {"。", "."},
    {"，", ","},
    {"、", ","},
    {"（", "("},
    {"）", ")"},
    {"？", "?"},
    {"’", "'"},
    {"‘", "'"},
    {"“", "\""},
    {"”", "\""},
    {"—", " - "},
    {"–", " - "},
    {"…", "."},
    {"\u00A0", " "},
    {"->", ":"},
    {"→", ":"},
    {"=", ":"},
    {"!", "."},
    {"&", " and "},
    {"\r", "\n"},
});

constexpr std::array kNumbers{"zero", "one",   "two",   "three", "four", "five",
                              "six",  "seven", "eight", "nine",  "ten"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_latin(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }

/// The bytes of the letter or digit at `at`, or 0. Characters of two bytes are mostly letters.
size_t letter_size(std::string_view text, size_t at) {
  if (at >= text.size()) return 0;
  if (is_latin(text[at]) || is_digit(text[at])) return 1;
  return (text[at] & 0xE0) == 0xC0 && at + 1 < text.size() ? 2 : 0;
}

/// Whether the character at `at` lies within a word, as in "isn't", "1.5" and "a.m".
bool joins(std::string_view text, size_t start, size_t at) {
  if (letter_size(text, at + 1) == 0) return false;
  if (text[at] == '\'') return true;
  if (text[at] != '.') return false;
  if (is_digit(text[at - 1])) return is_digit(text[at + 1]);
  return at == start + 1 && is_latin(text[at + 1]) && letter_size(text, at + 2) == 0;
}

/// Scripts without spaces give a word for each character.
size_t word_end(std::string_view text, size_t start) {
  if ((text[start] & 0xF0) == 0xE0 && static_cast<uint8_t>(text[start]) > 0xE2)
    return std::min(start + 3, text.size());
  size_t end = start + letter_size(text, start);
  while (end > start && (letter_size(text, end) > 0 || joins(text, start, end)))
    end += std::max<size_t>(letter_size(text, end), 1);
  return end;
}

std::string respelt(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto* found = is_latin(text[0]) ? kSpellings.end()
                                          : std::ranges::find_if(kSpellings, [&](const auto& each) {
                                              return text.starts_with(each.first);
                                            });
    const bool known = found != kSpellings.end();
    result += known ? found->second : text.substr(0, 1);
    text.remove_prefix(known ? found->first.size() : 1);
  }
  return result;
}

}  // namespace

bool Word::among(std::string_view words) const {
  if (text.empty()) return false;
  for (size_t at = words.find(text, 1); at != kNone; at = words.find(text, at + 1)) {
    if (words[at - 1] == ' ' && words.substr(at + text.size(), 1) == " ") return true;
  }
  return false;
}

std::vector<Word> split_words(std::string_view text) {
  const std::string plain = respelt(text);
  std::vector<Word> words;
  bool opened = false;
  for (size_t at = 0; at < plain.size();) {
    const size_t end = std::max(word_end(plain, at), at + 1);
    Word word{lower(std::string_view(plain).substr(at, end - at)), is_capital(plain[at])};
    if (word_end(plain, at) > at || word.is_mark()) {
      word.closed = end < plain.size() && std::string_view("*_)]}\"'`$").find(plain[end]) != kNone;
      word.opened = std::exchange(opened, false);
      word.glued = at > 0 && plain[at - 1] != ' ';
      if (const auto* number = std::ranges::find(kNumbers, word.text); number != kNumbers.end())
        word.text = std::to_string(number - kNumbers.begin());
      words.push_back(std::move(word));
    } else {
      opened |= plain[at] == '(';
    }
    at = end;
  }
  return words;
}

}  // namespace firesight::scene
