/// Question sets as conversations for supervised fine-tuning.
///
/// Throws Error for a damaged question file, and UsageError for a share that leaves a side empty or
/// a folder that is taken. Threads may export to different folders at once.
#pragma once

#include "firesight/base/progress.hpp"
#include "firesight/scene/question.hpp"

namespace firesight::scene {

struct ConversationOptions {
  double test_share = 0.2;  ///< Of each scenario's pictures.
  uint64_t seed = 0;
  bool name_scenario = false;  ///< In the prompt.
};

struct ConversationCounts {
  int64_t train_images = 0, test_images = 0, train_questions = 0, test_questions = 0;
};

/// Makes `folder`, with train.jsonl and test.jsonl in TRL's `messages` and `images` layout, and
/// test-questions.jsonl for scoring the result. All questions about one picture, or about copies
/// of its file, fall on one side. Pictures are named relative to `folder`, not copied.
FIRESIGHT_API ConversationCounts export_conversations(const std::filesystem::path& questions,
                                                      const std::filesystem::path& folder,
                                                      const ConversationOptions& options = {},
                                                      const ProgressCallback& progress = {});

}  // namespace firesight::scene
