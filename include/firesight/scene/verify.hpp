/// Checking a question set's answers by the vote of three models, and a person's word on the rest.
/// No vote ever changes an answer. Calls at the same time need different folders.
/// They throw UsageError for a wrong call, and Error for files that cannot be read or written.
#pragma once

#include <array>

#include "firesight/base/language_model.hpp"
#include "firesight/base/progress.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {

inline constexpr size_t kVerifiers = 3;

/// Each question is in one of the first five counts. All but the agreed ones are flagged.
struct Verification {
  int64_t agreed = 0;                          ///< All three chose its answer.
  int64_t disputed = 0;                        ///< Two did.
  int64_t outvoted = 0;                        ///< Two or three chose one other option.
  int64_t split = 0;                           ///< No option has two votes.
  int64_t unanswered = 0;                      ///< A request failed. Resuming asks it again.
  std::array<double, kVerifiers> agreement{};  ///< Of each verifier's replies with the answers.
  std::filesystem::path sheet{};               ///< The flagged questions, as CSV.
};

/// Each verifier answers each question from its picture, without seeing the answer, in a run of
/// its own under `folder`. Writes votes.jsonl, agreed.jsonl and flagged.csv there. A sheet with
/// decisions in it is never replaced: the next is flagged-2.csv. Throws as `ask_questions` does.
FIRESIGHT_API Verification verify(const std::filesystem::path& questions,
                                  const std::array<LanguageModel, kVerifiers>& verifiers,
                                  const std::filesystem::path& folder,
                                  const ProgressCallback& progress = {});

struct Review {
  int64_t agreed = 0;  ///< Never flagged, and with no decision.
  int64_t kept = 0, relabelled = 0, dropped = 0;
  int64_t undecided = 0;  ///< Flagged, and left out until a person decides.
};

/// Writes the agreed and the decided questions of a verified `folder` to `out`. The sheets' column
/// `decision` holds "keep", "drop", the right option's letter, or nothing. With no sheets, those in
/// the folder are read. Throws Error, naming the sheet, for a decision that it cannot read.
FIRESIGHT_API Review apply_decisions(const std::filesystem::path& folder,
                                     const std::filesystem::path& out,
                                     const std::vector<std::filesystem::path>& sheets = {});

}  // namespace firesight::scene
