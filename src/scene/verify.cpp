#include "firesight/scene/verify.hpp"

#include <fmt/ranges.h>

#include "firesight/base/file.hpp"
#include "firesight/base/output.hpp"
#include "firesight/scene/evaluate.hpp"
#include "scene/answers.hpp"
#include "scene/options.hpp"
#include "scene/sheet.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

using Votes = std::array<Answer, kVerifiers>;

constexpr std::string_view kAgreed = "agreed";
constexpr int kKeep = -1, kDrop = -2;

fs::path votes_path(const fs::path& folder) { return folder / "votes.jsonl"; }

/// Counts the question, and names its count.
std::string_view tell(const Votes& votes, Verification& counts) {
  const auto count = [](int64_t& counter, std::string_view name) {
    ++counter;
    return name;
  };
  if (!std::ranges::all_of(votes, &Answer::replied)) return count(counts.unanswered, "unanswered");
  const auto right = std::ranges::count_if(votes, &Answer::correct);
  if (right == kVerifiers) return count(counts.agreed, kAgreed);
  if (right == kVerifiers - 1) return count(counts.disputed, "disputed");
  const bool majority = std::ranges::any_of(votes, [&](const Answer& vote) {
    return vote.option >= 0 && std::ranges::count(votes, vote.option, &Answer::option) > 1;
  });
  return majority ? count(counts.outvoted, "outvoted") : count(counts.split, "split");
}

std::string word_for(const Answer& vote) {
  if (vote.option >= 0) return {letter_of(vote.option)};
  if (!vote.replied()) return "failed";
  return vote.state == Answer::State::kTruncated ? "truncated" : "invalid";
}

/// kKeep, kDrop or the right option.
int read_decision(const std::string& word, const Question& question) {
  if (word == "keep") return kKeep;
  if (word == "drop") return kDrop;
  const int option = word.size() == 1 ? word[0] - 'a' : -1;
  if (option < 0 || option >= std::ssize(question.options)) {
    fail("the decision must be keep, drop or a letter from A to {}, not \"{}\"",
         letter_of(std::ssize(question.options) - 1), printable(word, 40));
  }
  return option == question.answer ? kKeep : option;
}

std::vector<fs::path> sheets_in(const fs::path& folder) {
  std::vector<fs::path> sheets{sheet_path(folder, 1)};
  std::error_code ignored;
  for (int number = 2; fs::exists(sheet_path(folder, number), ignored); ++number)
    sheets.push_back(sheet_path(folder, number));
  return sheets;
}

/// The identity of the picture that each question was voted on; empty in votes of 0.4.0. Throws
/// Error if the file now holds another.
std::vector<std::string> voted_pictures(const QuestionFile& votes) {
  std::vector<std::string> pictures;
  JsonLines(votes.path()).each([&](const Json& row, LinePlace) {
    const auto number = static_cast<uint32_t>(pictures.size());
    const std::string& voted = pictures.emplace_back(text_in(row, "picture"));
    if (voted.empty() || !is_by_content(voted)) return;
    if (const std::string now = votes.picture(number); is_by_content(now) && now != voted)
      fail("{} has changed since the vote; verify again", votes[number].image.string());
  });
  return pictures;
}

}  // namespace

Verification verify(const fs::path& questions,
                    const std::array<LanguageModel, kVerifiers>& verifiers, const fs::path& folder,
                    const ProgressCallback& progress) {
  const fs::path agreed_path = folder / "agreed.jsonl";
  check_outputs({Output{votes_path(folder)}, Output{agreed_path}}, {questions});
  const QuestionFile file(questions, progress);
  std::vector<Answers> answers;
  // One picture each at first, so that the last one's wrong key does not wait for hours.
  for (const int images : {1, 0}) {
    for (size_t i = 0; i < kVerifiers; ++i) {
      const fs::path run = folder / fmt::format("verifier-{}", i + 1);
      ask_questions(questions, verifiers[i], run, {{Input::kImage}, false, images}, progress);
      if (images == 0) answers.emplace_back(file, progress).read(run);
    }
  }

  Verification counts{.sheet = free_sheet(folder)};
  AtomicFile all(votes_path(folder)), agreed(agreed_path), sheet(counts.sheet);
  sheet.write(sheet_header());
  std::array<double, kVerifiers> replies{};
  for (uint32_t number = 0; number < file.size(); ++number) {
    Votes votes;
    std::vector<std::string> words;
    for (size_t i = 0; i < kVerifiers; ++i) {
      votes[i] = answers[i].at(number, Input::kImage);
      words.push_back(word_for(votes[i]));
      replies[i] += votes[i].replied() ? 1 : 0;
      counts.agreement[i] += votes[i].correct() ? 1 : 0;
    }
    const Question question = file[number];
    const std::string picture = file.picture(number);
    const std::string_view verdict = tell(votes, counts);
    OrderedJson row = question_row(question, folder);
    if (verdict == kAgreed) {
      agreed.write(versioned_line(row));
    } else {
      sheet.write(
          sheet_row(question, picture, folder, verdict, fmt::to_string(fmt::join(words, " "))));
    }
    row["votes"] = words;
    row["verdict"] = verdict;
    row["picture"] = picture;
    all.write(versioned_line(row));
  }
  for (size_t i = 0; i < kVerifiers; ++i) counts.agreement[i] /= replies[i];
  for (AtomicFile* output : {&all, &agreed, &sheet}) output->commit();
  return counts;
}

Review apply_decisions(const fs::path& folder, const fs::path& out,
                       const std::vector<fs::path>& sheets) {
  check_outputs({Output{out}}, {votes_path(folder)});
  const QuestionFile file(votes_path(folder));
  const std::vector<std::string> pictures = voted_pictures(file);
  std::map<uint32_t, int> decisions;
  for (const fs::path& sheet : sheets.empty() ? sheets_in(folder) : sheets) {
    check_outputs({Output{out}}, {sheet});
    read_decisions(sheet, [&](const Decision& row) {
      const std::string id = printable(row.id, 80);
      const std::optional<uint32_t> number = file.find(row.id);
      // Votes of 0.4.0 come with their own sheets, whose cells a person was free to edit.
      const bool current = number && ((pictures[*number].empty() && row.digest.empty()) ||
                                      row.is_about(file[*number], pictures[*number], folder));
      // The folder keeps the sheets of earlier votes, and their changed questions are flagged anew.
      if (!current && sheets.empty() && (number || !row.digest.empty())) return;
      if (!number) fail("no question has the id \"{}\"", id);
      if (!current) fail("\"{}\" was decided for another question or picture", id);
      const int decision = read_decision(row.word, file[*number]);
      if (decisions.emplace(*number, decision).first->second != decision)
        fail("\"{}\" was decided otherwise before", id);
    });
  }

  Review counts;
  AtomicFile output(out);
  uint32_t number = 0;
  JsonLines(file.path()).each([&](const Json& row, LinePlace) {
    Question question = read_question(row, folder);
    const auto decided = decisions.find(number++);
    if (decided == decisions.end()) {
      const bool agreed = text_in(row, "verdict") == kAgreed;
      ++(agreed ? counts.agreed : counts.undecided);
      if (!agreed) return;
    } else if (decided->second == kDrop) {
      ++counts.dropped;
      return;
    } else if (decided->second == kKeep) {
      ++counts.kept;
    } else {
      ++counts.relabelled;
      question.answer = decided->second;
    }
    output.write(to_jsonl(question, out.parent_path()));
  });
  output.commit();
  return counts;
}

}  // namespace firesight::scene
