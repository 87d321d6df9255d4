#include "scene/answers.hpp"

#include "base/reasoning.hpp"
#include "firesight/scene/choice.hpp"
#include "scene/options.hpp"

namespace firesight::scene {
namespace {

using State = Answer::State;

constexpr size_t kMaxServedNames = 8;
constexpr int64_t kRepliesPerReport = 256;

Answer judge(const Reply& reply, const Question& question, const Question& shown) {
  if (reply.failed()) return {State::kFailed};
  Answer answer{
      .state = State::kTruncated,
      .right_as_published = parse_choice_as_published(reply.text) == letter_of(shown.answer)};
  if (reply.truncated()) return answer;
  answer.state = State::kInvalid;
  if (const std::optional<char> letter =
          parse_choice(answer_of(reply), with_letters(shown.options))) {
    const int place = *letter - 'A';
    answer.state = place == shown.answer ? State::kCorrect : State::kWrong;
    answer.letter = static_cast<int8_t>(place);
    answer.option = static_cast<int8_t>(shown.options == question.options
                                            ? place
                                            : *find_class(question.options, shown.options[place]));
  }
  return answer;
}

}  // namespace

Asking::Asking(const QuestionFile& file, uint32_t number, Input input, int rotation)
    : question(file[number]),
      shown(rotated(question, rotation)),
      text(prompt(shown, input)),
      picture(has_image(input) ? file.picture(number) : ""),
      fingerprint(scene::fingerprint(text, has_image(input) ? question.image : "")),
      digest(request_digest(text, picture)) {}

void Answers::add(const LoggedReply& entry, OldPictures& old) {
  take(entry, old, /*needs_picture=*/true);
}

void Answers::take(const LoggedReply& entry, OldPictures& old, bool needs_picture) {
  if (progress_ && seen_++ % kRepliesPerReport == 0) progress_({"score", seen_ - 1, 0, {}});
  if (entry.prompt == "relevance" || entry.prompt == "annotation") return;
  const Input input = input_named(entry.prompt);
  const std::optional<uint32_t> number = questions_.find(entry.id);
  if (!number) return;
  const Asking asking(questions_, *number, input, entry.rotation);
  const bool same_name = asking.fingerprint == entry.fingerprint;
  if (!needs_picture && !is_by_content(asking.picture)) {
    if (!same_name) return;
  } else {
    const bool same = entry.digest.empty()
                          ? same_name && (!has_image(input) || old.matches(entry, asking.picture))
                          : entry.digest == asking.digest;
    if (!same || at(*number, input, entry.rotation).replied()) return;
  }

  std::vector<Answer>& answers = answers_[{input, entry.rotation}];
  answers.resize(questions_.size());
  answers[*number] = judge(entry.reply, asking.question, asking.shown);
  if (entry.reply.failed()) failure_ = entry.reply.error;
  if (!entry.reply.model.empty() && served_by_.size() < kMaxServedNames)
    served_by_.insert(entry.reply.model);
}

RunHeader Answers::read(const std::filesystem::path& run) {
  OldPictures old(run);
  return read_log(
      run, [&](const LoggedReply& entry, LinePlace) { take(entry, old, /*needs_picture=*/false); });
}

Answer Answers::at(uint32_t question, Input input, int rotation) const {
  const auto found = answers_.find({input, rotation});
  return found == answers_.end() ? Answer{} : found->second[question];
}

std::set<Input> Answers::inputs() const {
  std::set<Input> inputs;
  for (const auto& [kind, answers] : answers_) inputs.insert(kind.first);
  return inputs;
}

int64_t Answers::failures() const {
  int64_t count = 0;
  for (const auto& [kind, answers] : answers_)
    count += std::ranges::count(answers, State::kFailed, &Answer::state);
  return count;
}

}  // namespace firesight::scene
