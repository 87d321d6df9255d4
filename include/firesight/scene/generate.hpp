/// Having a model write captions and questions for pictures of known scenarios.
///
/// Throws UsageError for options out of range, repeated ids, or a folder with another run, and
/// Error where another run is writing to it or requests keep failing. Threads may share the model.
#pragma once

#include <map>

#include "firesight/base/language_model.hpp"
#include "firesight/base/progress.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {

struct SceneImage {
  std::filesystem::path path;
  std::string scenario;
  std::string id;  ///< Unique, and the same when a run resumes.
};

struct GenerateOptions {
  int questions = 20;                     ///< For each picture; 0 gives captions alone.
  bool filter = true;                     ///< First ask whether the picture shows its scenario.
  bool schema = true;                     ///< Send a JSON Schema. Replies are validated either way.
  std::vector<std::string> dimensions{};  ///< Empty: SAFIRE's ten.
  std::map<std::string, std::string> guidance{};  ///< By scenario, in place of the built-in text.
};

/// Each picture is in one of the first five counts.
struct Generation {
  int64_t complete = 0;
  int64_t partial = 0;     ///< With a caption, but fewer valid questions than were asked for.
  int64_t irrelevant = 0;  ///< The filter said no.
  int64_t unclear = 0;     ///< The filter said neither yes nor no.
  int64_t failed = 0;      ///< No reply, or one without a caption. Resuming asks these again.
  int64_t questions = 0;
  std::string failure{};  ///< The cause for one picture that failed.
};

/// Writes captions.jsonl, questions.jsonl and skipped.jsonl into `folder`, beside the raw replies
/// from which it resumes. Each question ends in the option "None of the above", and the others are
/// rotated, as models favour some places for the right one.
FIRESIGHT_API Generation generate(const std::vector<SceneImage>& images, const LanguageModel& model,
                                  const std::filesystem::path& folder,
                                  const GenerateOptions& options = {},
                                  const ProgressCallback& progress = {});

}  // namespace firesight::scene
