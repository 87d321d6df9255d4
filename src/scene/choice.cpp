#include "firesight/scene/choice.hpp"

#include <cctype>
#include <span>

#include "base/reasoning.hpp"
#include "base/text.hpp"
#include "scene/mentions.hpp"

namespace firesight {
namespace scene {
namespace {

bool rethinks(const Passage& words, int64_t at) {
  const Word &word = words[at], &before = words[at - 1];
  if (word.text == "no") return before.among(" . \n ") && words[at + 1].text == ",";
  if (word.among(" mean meant disagree ")) return before.text == "i";
  if (word.among(" thought thoughts ")) return before.text == "second";
  return word.among(" wait actually correction oops sorry ") &&
         (before.is_mark() || before.among(" no but oh hmm "));
}

bool hedges(const Passage& words, int64_t at) {
  const Word &word = words[at], &before = words[at - 1];
  if (before.among(" not cannot ") || before.text.ends_with("n't"))
    return word.among(" sure certain tell determine say know answer decide help ");
  return word.among(" unsure uncertain unclear unable impossible ") ||
         (word.text == "to" && before.among(" hard difficult "));
}

/// "No, wait", "wait, no", "that is wrong".
bool retracts(const Passage& words, int64_t at, int64_t rethink) {
  const Word& word = words[at];
  if (word.text == "wait") return words[at - 1 - words[at - 1].is_mark()].text == "no";
  if (word.text == "no") return at > rethink && at <= rethink + 2 && words[at + 1].is_mark();
  return word.among(" wrong incorrect mistake disagree ");
}

/// Where a reply takes back or doubts what it says, outside the words of its options.
struct Doubts {
  Doubts(const Passage& words, std::span<const Mention> mentions) {
    for (int64_t at = 0; at < words.size(); ++at) {
      while (!mentions.empty() && mentions.front().end <= at) mentions = mentions.subspan(1);
      if (!mentions.empty() && mentions.front().begin <= at) continue;
      if (rethinks(words, at)) rethink = at;
      if (hedges(words, at)) hedge = at;
      if (rethink >= 0 && retracts(words, at, rethink)) retraction = at;
    }
  }

  int64_t rethink = -1, hedge = -1, retraction = -1;
};

Stance firmest(std::span<const Mention> mentions) {
  Stance stance = Stance::kPassing;
  for (const Mention& mention : mentions) {
    if (!mention.denied) stance = std::max(stance, mention.stance);
  }
  return stance;
}

/// The last of the firmest mentions, unless the reply also goes against it.
std::optional<char> decide(std::span<const Mention> mentions, const Doubts& doubts) {
  const auto rethought = mentions.subspan(
      std::ranges::lower_bound(mentions, doubts.rethink, {}, &Mention::begin) - mentions.begin());
  if (firmest(rethought) >= Stance::kNamed) mentions = rethought;
  const Stance stance = firmest(mentions);
  if (stance == Stance::kPassing) return std::nullopt;
  const Mention& chosen = *std::find_if(mentions.rbegin(), mentions.rend(), [&](const auto& each) {
    return !each.denied && each.stance == stance;
  });

  const bool taken_back = doubts.rethink > chosen.begin;
  if (taken_back && std::max(doubts.hedge, doubts.retraction) >= doubts.rethink)
    return std::nullopt;
  if (stance < Stance::kStated && doubts.hedge >= 0) return std::nullopt;
  const auto contradicts = [&](const Mention& other) {
    const bool later = other.begin > chosen.begin;
    if (other.denied) return later && other.by_letter && other.letter == chosen.letter;
    if (other.letter == chosen.letter) return false;
    if (taken_back && other.begin > doubts.rethink && other.stance > Stance::kPassing) return true;
    if (stance == Stance::kDeclared) return later && other.stance >= Stance::kStated;
    if (stance == Stance::kDescribed) return true;
    return other.stance == stance;
  };
  if (std::ranges::any_of(mentions, contradicts)) return std::nullopt;
  return chosen.letter;
}

/// The letter after the first of `cues` that has one.
std::optional<char> letter_after(std::string_view text,
                                 std::initializer_list<std::string_view> cues) {
  for (size_t at = 0; at < text.size(); ++at) {
    for (const std::string_view cue : cues) {
      if (!text.substr(at).starts_with(cue)) continue;
      const size_t next = text.find_first_not_of(" \t\n\r\f\v", at + cue.size());
      if (next != text.npos && text[next] >= 'a' && text[next] <= 'e')
        return letter_of(text[next] - 'a');
    }
  }
  return std::nullopt;
}

}  // namespace
}  // namespace scene

std::optional<char> parse_choice(std::string_view reply, const std::vector<std::string>& options) {
  check_range("the number of options", static_cast<double>(options.size()), 1, 26);
  const std::vector<scene::Option> known = scene::lettered(options);
  const std::string answer = without_reasoning(reply);
  const scene::Passage words(answer);
  const std::vector<scene::Mention> mentions = find_mentions(words, known);
  const std::optional<char> letter = decide(mentions, scene::Doubts(words, mentions));
  const bool exists = std::ranges::any_of(known, [&](const scene::Option& option) {
    return option.letter == letter && !option.text.empty();
  });
  return exists ? letter : std::nullopt;
}

std::optional<char> parse_choice_as_published(std::string_view reply) {
  constexpr std::string_view kEnd = "</think>";
  if (const size_t end = reply.rfind(kEnd); end != reply.npos)
    reply.remove_prefix(end + kEnd.size());
  const std::string text = lower(trim(reply));
  if (const auto letter = scene::letter_after(text, {"answer is", "option is"})) return letter;
  if (const auto letter = scene::letter_after(text, {"answer:"})) return letter;
  if (text.empty() || text[0] < 'a' || text[0] > 'e') return std::nullopt;
  // Python's word characters, as far as the first byte tells: U+2000 to U+303F are punctuation.
  const auto next = static_cast<uint8_t>(text[1]);
  const bool goes_on = next < 0x80 ? std::isalnum(next) != 0 || next == '_'
                                   : next > 0xC2 && next != 0xE2 && next != 0xE3 && next < 0xEF;
  return goes_on ? std::nullopt : std::optional(scene::letter_of(text[0] - 'a'));
}

}  // namespace firesight
