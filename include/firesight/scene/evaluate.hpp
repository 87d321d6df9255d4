/// Putting a question set to a model, and scoring its replies.
///
/// A run is a folder. Its replies.jsonl gets each raw reply as it arrives, so a run that was ended
/// in any way resumes where it was, and can be scored again without a request.
///
/// Threads may call these functions at once, but only one may ask in a run at a time. Each throws
/// Error, naming the file, for a question set or a log of replies that it cannot read.
#pragma once

#include <optional>
#include <utility>

#include "firesight/base/language_model.hpp"
#include "firesight/base/progress.hpp"
#include "firesight/report.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {

struct AskOptions {
  std::vector<Input> inputs{Input::kImage};  ///< The default is the published script's.
  bool rotate = false;                       ///< Ask in every rotation of the options.
  int max_images = 0;                        ///< For a trial: ask about the first few only. 0: all.
};

/// Asks whatever `run` has no reply to: new, reworded and failed questions, and those whose picture
/// has other bytes. Each image is encoded once, and questions stay on disk. Throws UsageError if
/// the run holds another model's replies, and Error if requests about ten pictures in a row fail.
FIRESIGHT_API void ask_questions(const std::filesystem::path& questions, const LanguageModel& model,
                                 const std::filesystem::path& run, const AskOptions& options = {},
                                 const ProgressCallback& progress = {});

/// Intervals are at 95%, and treat the image as the unit, as its questions are not independent.
/// They are Wilson's on the effective number of questions (Korn and Graubard, 1998).
struct Tally {
  int64_t correct = 0, wrong = 0;
  int64_t invalid = 0;    ///< `parse_choice` found no answer.
  int64_t truncated = 0;  ///< Cut off at the limit of tokens, and not read.
  int64_t failed = 0;     ///< No reply came.
  int64_t unasked = 0;
  int64_t images = 0;    ///< With a reply.
  Estimate accuracy{};   ///< Of the replies, so failed and unasked questions do not count.
  double published = 0;  ///< The accuracy under `parse_choice_as_published`.
};

/// Over the questions that have a reply in each of their several rotations.
struct Rotations {
  int64_t questions = 0;
  Estimate mean{};              ///< Accuracy over all rotations.
  Estimate always{};            ///< The share that is right in every one.
  Estimate consistent{};        ///< The share with the same option in every one.
  std::vector<double> letters;  ///< How often A, B, ... was chosen.
};

using Tallies = std::vector<std::pair<std::string, Tally>>;

/// The tallies are of the options in the order of the file.
struct InputScores {
  Input input = Input::kImage;
  Tally overall;
  Tallies scenarios, groups, dimensions;
  /// For two of `dimensions`, Pearson's r across images between an image's accuracies in them.
  std::vector<std::vector<double>> associations;
  std::optional<Rotations> rotations;
};

struct Scores {
  std::string model, settings;
  std::vector<std::string> served_by;  ///< The names that the server gave with its replies.
  std::filesystem::path questions;
  std::vector<InputScores> inputs;
  int64_t failed_requests = 0;  ///< Of all inputs and rotations.
  std::string failure;          ///< The cause of one of them.
};

/// `questions` defaults to the file that was asked. Another may correct answers or drop questions.
FIRESIGHT_API Scores score_run(const std::filesystem::path& run,
                               const std::filesystem::path& questions = {},
                               const ProgressCallback& progress = {});

struct Difference {
  Input input = Input::kImage;
  int64_t questions = 0;  ///< With a reply in both runs.
  Estimate accuracy{};    ///< The second run's less the first's, paired by image.
};

/// For each input that both runs have. `questions` defaults to the first run's.
FIRESIGHT_API std::vector<Difference> compare_runs(const std::filesystem::path& first,
                                                   const std::filesystem::path& second,
                                                   const std::filesystem::path& questions = {},
                                                   const ProgressCallback& progress = {});

/// With a format version. What is undefined is null.
FIRESIGHT_API std::string to_json(const Scores& scores);

}  // namespace firesight::scene
