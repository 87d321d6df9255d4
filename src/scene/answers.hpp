/// What a run's replies come to, a few bytes for each.
#pragma once

#include <map>
#include <set>

#include "scene/picture_identity.hpp"
#include "scene/question_file.hpp"
#include "scene/reply_log.hpp"

namespace firesight::scene {

struct Answer {
  enum class State : uint8_t { kUnasked, kFailed, kTruncated, kInvalid, kWrong, kCorrect };

  State state = State::kUnasked;
  int8_t option = -1;  ///< The choice, by its place in the file.
  int8_t letter = -1;  ///< The choice, by its place in the prompt.
  bool right_as_published = false;

  [[nodiscard]] bool replied() const { return state > State::kFailed; }
  [[nodiscard]] bool correct() const { return state == State::kCorrect; }
};

/// What is sent for a question, and how the log knows it again.
struct Asking {
  Asking(const QuestionFile& file, uint32_t number, Input input, int rotation);

  Question question, shown;
  std::string text, picture, fingerprint, digest;
};

class Answers {
 public:
  explicit Answers(const QuestionFile& questions, ProgressCallback progress = {})
      : questions_(questions), progress_(std::move(progress)) {}

  /// The first reply to a question as it is worded now, about its picture as it is now, counts.
  void add(const LoggedReply& entry, OldPictures& old);
  /// Adds a whole log, for scoring. Where a picture is not at hand, the latest reply about one of
  /// its name counts.
  RunHeader read(const std::filesystem::path& run);

  [[nodiscard]] Answer at(uint32_t question, Input input, int rotation = 0) const;
  [[nodiscard]] std::set<Input> inputs() const;

  [[nodiscard]] const std::set<std::string>& served_by() const { return served_by_; }
  [[nodiscard]] int64_t failures() const;
  /// The cause of the latest failure.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void take(const LoggedReply& entry, OldPictures& old, bool needs_picture);

  const QuestionFile& questions_;
  ProgressCallback progress_;
  int64_t seen_ = 0;
  std::map<std::pair<Input, int>, std::vector<Answer>> answers_;
  std::set<std::string> served_by_;
  std::string failure_;
};

}  // namespace firesight::scene
