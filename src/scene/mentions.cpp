#include "scene/mentions.hpp"

#include <algorithm>

namespace firesight::scene {
namespace {

/// How many words before and after a mention bear on it.
constexpr int64_t kReach = 24;

constexpr std::string_view kSentenceEnd = " . ; ? \n ";
constexpr std::string_view kArticles = " a an the ";
constexpr std::string_view kCopulas = " is are was be seems appears looks it's that's there's ";
constexpr std::string_view kInferences = " so therefore thus hence ";
constexpr std::string_view kReasons =
    " because since as given based due but although though rather ";
/// These follow the letter A, but never the article.
constexpr std::string_view kAfterLetter =
    " or and nor is isn't was seems would could might should does doesn't fits matches describes "
    "because since as but for with ";
/// These may stand between "answer" and the answer.
constexpr std::string_view kFillers =
    " : - , \n is are was be would should must will to seems appears remains the option choice "
    "letter most more very here then still indeed therefore thus maybe perhaps again just of "
    "course almost ";
constexpr std::string_view kDenials =
    " not cannot never neither nor than instead if whether unless except eliminate exclude out "
    "wrong incorrect unlikely rarely hardly assume suppose otherwise ";

bool denies(const Word& word) { return word.among(kDenials) || word.text.ends_with("n't"); }

bool is_filler(const Word& word) {
  return word.among(kFillers) || (word.text.ends_with("ly") && !denies(word));
}

class Finder {
 public:
  Finder(const Passage& words, const std::vector<Option>& options) : words_(words) {
    for (const Option& option : options) {
      std::vector<Word> text = split_words(option.text);
      std::erase_if(text, [](const Word& word) { return word.is_mark(); });
      if (text.size() > 1 && text[0].among(kArticles) && !text[1].among(kAfterLetter))
        text.erase(text.begin());
      options_.emplace_back(option.letter, std::move(text));
    }
  }

  [[nodiscard]] std::vector<Mention> find() const {
    std::vector<Mention> mentions;
    for (int64_t at = 0; at < words_.size();) {
      std::optional<Mention> mention = mention_at(at);
      if (!mention) {
        ++at;
        continue;
      }
      while (const std::optional<Mention> other = alternative_to(*mention)) {
        if (other->letter != mention->letter) mention->letter = Mention::kUnclear;
        mention->end = other->end;
      }
      if (words_[mention->end].text == "or") mention->letter = Mention::kUnclear;
      const int64_t floor = std::max(mentions.empty() ? 0 : mentions.back().end, at - kReach);
      mention->stance = stance_of(*mention);
      mention->denied = denied_before(*mention, floor) || denied_after(*mention);
      mentions.push_back(*mention);
      at = mention->end;
    }
    demote_lists(mentions);
    return mentions;
  }

 private:
  [[nodiscard]] bool ends_sentence(int64_t at) const { return words_[at].among(kSentenceEnd); }

  [[nodiscard]] bool ends_clause(int64_t at) const {
    const bool compound = words_[at].text == "-" && words_[at].glued && words_[at + 1].glued &&
                          words_[at + 1].text.size() > 1;
    return (words_[at].is_mark() && !compound) || words_[at].opened || words_[at].among(kReasons) ||
           (words_[at].capital && words_[at].among(" the there this it "));
  }

  /// The longest option whose words start here.
  [[nodiscard]] std::optional<Mention> text_at(int64_t begin) const {
    std::optional<Mention> best;
    if (words_[begin].is_mark()) return best;
    for (const auto& [letter, text] : options_) {
      if (text.empty()) continue;
      int64_t at = begin + (words_[begin].among(kArticles) && words_[begin].text != text[0].text);
      const bool matches = std::ranges::all_of(text, [&](const Word& word) {
        while (at > begin && words_[at].is_mark() && words_[at].text != "\n") ++at;
        return words_[at++].text == word.text;
      });
      if (!matches || (best && at < best->end)) continue;
      best = {best && at == best->end ? Mention::kUnclear : letter, begin, at, false, true};
    }
    return best;
  }

  /// The option "Both" may be spelt out, as "both fire and smoke are visible".
  [[nodiscard]] std::optional<Mention> spelt_out(std::optional<Mention> text) const {
    if (!text || !words_[text->end - 1].among(" both neither ")) return text;
    const std::optional<Mention> first = text_at(text->end);
    if (!first || !words_[first->end].among(" and nor ")) return text;
    if (const std::optional<Mention> second = text_at(first->end + 1)) {
      const bool seen = words_[second->end].among(" is are ") &&
                        words_[second->end + 1].among(" visible present seen ");
      text->end = second->end + (seen ? 2 : 0);
    }
    return text;
  }

  [[nodiscard]] std::optional<Mention> letter_at(int64_t at) const {
    const Word& word = words_[at];
    if (word.text.size() != 1 || word.text[0] < 'a' || word.text[0] > 'z') return std::nullopt;
    Mention mention{letter_of(word.text[0] - 'a'), at, at + 1, true};
    if (word.text == "i" && !word.closed && !words_[at + 1].among(" . \n ")) return std::nullopt;

    const bool labels = word.closed || words_[at + 1].among(" . : - , ");
    const std::optional<Mention> text = text_at(at + 1 + words_[at + 1].among(" . : - , "));
    if (text && text->letter == mention.letter && (labels || ends_clause(text->end))) {
      mention.end = text->end;
      mention.with_text = true;
      return mention;
    }
    const bool article = word.text == "a" && !labels && !words_[at + 1].opened;
    if (text && ends_sentence(text->end) && !article && !has_text(mention.letter, *text)) {
      mention.letter = Mention::kUnclear;
      mention.end = text->end;
      return mention;
    }
    if (word.closed || ends_clause(at + 1) || words_[at + 1].among(kAfterLetter)) return mention;
    const bool within_sentence = word.capital && !words_[at - 1].is_mark();
    const bool plain = word.capital && (!article || within_sentence) && words_[at + 1].text != "-";
    return plain ? std::optional(mention) : std::nullopt;
  }

  /// Two options may have the same words, and then the letter decides.
  [[nodiscard]] bool has_text(char letter, const Mention& text) const {
    const auto own = std::ranges::find(options_, letter, &Options::value_type::first);
    return text.letter == Mention::kUnclear && own != options_.end() && !own->second.empty() &&
           own->second.back().text == words_[text.end - 1].text;
  }

  [[nodiscard]] std::optional<Mention> mention_at(int64_t at) const {
    const std::optional<Mention> letter = letter_at(at);
    const std::optional<Mention> text = spelt_out(text_at(at));
    const bool labelled = letter && (letter->with_text || words_[at].closed || ends_clause(at + 1));
    return text && (!letter || (!labelled && text->end > letter->end)) ? text : letter;
  }

  /// The B of "A or B", "A, B" and "A/B", but not of "A, and B is wrong".
  [[nodiscard]] std::optional<Mention> alternative_to(const Mention& first) const {
    int64_t at = first.end;
    bool joined = false;
    for (; at < first.end + kReach; ++at) {
      const Word& word = words_[at];
      if (word.among(" or and / vs ") || (word.among(" - to ") && first.by_letter)) {
        joined = true;
      } else if (!word.among(" , maybe perhaps possibly probably option also even ")) {
        break;
      }
    }
    const std::optional<Mention> other = mention_at(at);
    if (!other || (!joined && other->by_letter != first.by_letter)) return std::nullopt;
    const bool ends = ends_clause(other->end) || words_[other->end].among(" or and ");
    const bool shares_verb = joined && words_[first.end].text != "," &&
                             (words_[other->end].among(" are both ") || starts_clause(first));
    const bool own_verb = words_[other->end].among(kAfterLetter) || !other->by_letter;
    return ends || shares_verb || (joined && !own_verb) ? other : std::nullopt;
  }

  [[nodiscard]] int64_t lead_in(const Mention& mention) const {
    return mention.begin - 1 - words_[mention.begin - 1].among(" option choice letter ");
  }

  [[nodiscard]] bool starts_clause(const Mention& mention) const {
    return words_[lead_in(mention)].is_mark();
  }

  [[nodiscard]] bool is_declared(const Mention& mention) const {
    bool linked = false;
    for (int64_t at = mention.begin - 1; at >= std::max<int64_t>(0, mention.begin - kReach); --at) {
      const Word& word = words_[at];
      if (word.among(" answer ans choose chose select pick ")) return true;
      if (word.among(" option choice letter ") && linked) return true;
      if (word.text == "with" && words_[at - 1].among(" go going ")) return true;
      if (!is_filler(word) || (word.text == "," && !words_[at + 1].text.ends_with("ly") &&
                               !words_[at - 1].among(" therefore thus then course ") &&
                               !words_[at + 1].among(" therefore thus then of is ")))
        return false;
      linked |= word.among(" : is be ");
    }
    return false;
  }

  /// "B is correct", "B is the best answer".
  [[nodiscard]] bool is_praised(const Mention& mention) const {
    int64_t at = mention.end;
    if (!words_[at].among(" is are seems would must appears ")) return false;
    while (!words_[at].is_mark() && (is_filler(words_[at]) || words_[at].among(" my also "))) ++at;
    return words_[at].among(" correct right best answer accurate appropriate true 1 ") ||
           (words_[at - 1].text == "also" && words_[at].among(" possible plausible valid "));
  }

  /// After "so", "it is", "I think" and the like.
  [[nodiscard]] bool is_concluded(const Mention& mention) const {
    for (int64_t at = mention.begin - 1; at >= mention.begin - kReach; --at) {
      const Word& word = words_[at];
      if (word.among(kCopulas) || word.among(kInferences) ||
          word.among(
              " say think guess believe or but wait actually mean meant sorry shows see leaves "))
        return true;
      if (word.text == "no" && words_[at + 1].text == "," && mention.by_letter) return true;
      const bool place = !mention.by_letter && word.among(" in at on ");
      if (word.text == "\n" || !(is_filler(word) || place)) break;
    }
    return false;
  }

  [[nodiscard]] bool starts_sentence(const Mention& mention) const {
    int64_t at = mention.begin - 1;
    while (!words_[at].among(" \n : , ") && is_filler(words_[at]) && !words_[at].among(kCopulas))
      --at;
    return ends_sentence(at);
  }

  [[nodiscard]] Stance stance_of(const Mention& mention) const {
    const bool closed = words_[mention.begin].closed;
    const bool whole = ends_clause(mention.end);
    if (is_praised(mention)) return Stance::kStated;
    if (!mention.by_letter) {
      if (!whole) return Stance::kPassing;
      if (is_declared(mention)) return Stance::kDeclared;
      if (starts_sentence(mention) && ends_sentence(mention.end)) return Stance::kNamed;
      return mention.begin == 0 || is_concluded(mention) ? Stance::kDescribed : Stance::kPassing;
    }
    const bool subject = words_[mention.end].among(" is would could might does ");
    if (is_declared(mention) && !subject) return Stance::kDeclared;
    const bool label = closed || mention.with_text;
    if ((whole || (label && !subject && mention.begin == 0)) &&
        (starts_sentence(mention) || is_concluded(mention)))
      return Stance::kStated;
    const bool afterthought = words_[mention.begin - 1].among(" : - ") && whole;
    const bool fits = words_[mention.end].among(" fits matches best ");
    if (label || afterthought || fits || (lead_in(mention) < mention.begin - 1 && whole))
      return Stance::kNamed;
    return Stance::kPassing;
  }

  /// Looks back to the start of the clause, but not into the words of an earlier mention.
  [[nodiscard]] bool denied_before(const Mention& mention, int64_t floor) const {
    if (!mention.by_letter && words_[mention.begin - 1].among(" no without ")) return true;
    if (floor > 0 && floor == lead_in(mention) + 1 && words_[floor - 1].text == "neither")
      return true;
    for (int64_t at = mention.begin - 1; at >= floor; --at) {
      const Word& word = words_[at];
      if (denies(word)) return true;
      const bool heading = word.text == ":" && words_[at - 1].among(" answer option choice ");
      if ((word.is_mark() && !heading) || word.among(kInferences) || word.text == "but") break;
    }
    return false;
  }

  /// "B?", "B is wrong", and in a list "B. Smoke: not visible".
  [[nodiscard]] bool denied_after(const Mention& mention) const {
    int64_t at = mention.end;
    if (words_[at].among(" ? if ")) return true;
    const bool comment = words_[at].among(" : - ") || words_[at].opened;
    // What follows a reply's own answer is more likely its reason: "B: no flames".
    if (comment && (mention.stance == Stance::kDeclared || mention.begin == 0)) {
      at += words_[at].is_mark() ? 1 : 0;
      return words_[at].among(" wrong incorrect ") ||
             (words_[at].text == "no" && ends_sentence(at + 1)) ||
             (words_[at].text == "not" && words_[at + 1].among(" seen visible present correct "));
    }
    if (!comment && ends_clause(at)) return false;
    while (at < mention.end + 4 && !words_[at].among(" \n , ") &&
           (is_filler(words_[at]) || words_[at].among(" does can could also ")))
      ++at;
    if (text_at(at)) return false;
    return words_[at].among(" not cannot wrong incorrect false unlikely absent ruled ") ||
           words_[at].text.ends_with("n't") || (comment && words_[at].text == "no");
  }

  /// Options that are gone through in order are not chosen by that.
  void demote_lists(std::vector<Mention>& mentions) const {
    const auto own_line = [&](const Mention& each) {
      return words_[lead_in(each)].among(" \n - ");
    };
    const auto declared_inline = [&](const Mention& each) {
      return each.stance == Stance::kDeclared && !own_line(each);
    };
    Mention* last = nullptr;
    for (Mention& mention : mentions) {
      const bool item = mention.with_text || (own_line(mention) && !ends_sentence(mention.end + 1));
      if (!mention.by_letter || mention.denied || !item || is_praised(mention)) continue;
      if (mention.stance != Stance::kDeclared && is_concluded(mention)) continue;
      // A declaration starts a list only where the bare options follow, as in a copy of the prompt.
      if (last != nullptr && mention.letter == last->letter + 1 && !declared_inline(mention) &&
          (!declared_inline(*last) || words_[mention.end].text == "\n"))
        last->stance = mention.stance = Stance::kPassing;
      last = &mention;
    }
  }

  using Options = std::vector<std::pair<char, std::vector<Word>>>;

  const Passage& words_;
  Options options_;
};

}  // namespace

std::vector<Mention> find_mentions(const Passage& words, const std::vector<Option>& options) {
  return Finder(words, options).find();
}

}  // namespace firesight::scene
