#include "firesight/scene/generate.hpp"

#include <unordered_map>

#include "base/random.hpp"
#include "base/reasoning.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/output.hpp"
#include "firesight/scene/choice.hpp"
#include "scene/picture_identity.hpp"
#include "scene/reply_log.hpp"
#include "scene/requests.hpp"
#include "scene/written_questions.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

constexpr int kMaxQuestionsEach = 100;
constexpr auto kCutOff =
    "the reply was cut off before its answer; raise max_tokens, in a new folder";
constexpr std::string_view kRelevance = "relevance", kAnnotation = "annotation";

/// How far one picture has come.
struct Standing {
  enum class Filter : uint8_t { kOpen, kYes, kNo, kUnclear };

  Filter filter = Filter::kOpen;
  std::optional<LinePlace> annotation;
  std::string error;
  std::string picture;  ///< Its identity, once that was needed.

  [[nodiscard]] bool skipped() const { return filter == Filter::kNo || filter == Filter::kUnclear; }
  [[nodiscard]] bool done() const { return skipped() || (filter == Filter::kYes && annotation); }
};

/// The three files, which take the place of earlier ones only once all are written.
class Outputs {
 public:
  explicit Outputs(const fs::path& folder)
      : folder_(folder),
        captions_(folder / "captions.jsonl"),
        questions_(folder / "questions.jsonl"),
        skipped_(folder / "skipped.jsonl") {}

  void skip(const SceneImage& image, std::string_view reason) {
    OrderedJson row = row_for(image);
    row["reason"] = reason;
    skipped_.write(versioned_line(row));
  }

  void add(const SceneImage& image, const Annotation& annotation, const std::string& model) {
    OrderedJson row = row_for(image);
    row["caption"] = annotation.caption;
    row["key_indicators"] = annotation.key_indicators;
    row["questions"] = annotation.questions.size();
    row["labelled_by"] = model;
    if (!annotation.problem.empty()) row["problem"] = annotation.problem;
    captions_.write(versioned_line(row));
    Random random(std::stoul(fingerprint(image.id, {}), nullptr, 16));
    for (int number = 0; Question question : annotation.questions) {
      question.id = fmt::format("{}:{}", image.id, ++number);
      question.image = image.path;
      question.scenario = image.scenario;
      questions_.write(
          to_jsonl(rotated(question, random.below(count_rotations(question))), folder_));
    }
  }

  void commit() {
    for (AtomicFile* file : {&captions_, &questions_, &skipped_}) file->commit();
  }

 private:
  [[nodiscard]] OrderedJson row_for(const SceneImage& image) const {
    return {{"id", image.id},
            {"image", relative_name(image.path, folder_)},
            {"scenario", image.scenario}};
  }

  fs::path folder_;
  AtomicFile captions_, questions_, skipped_;
};

class Generator {
 public:
  Generator(const std::vector<SceneImage>& images, const LanguageModel& model,
            const fs::path& folder, const GenerateOptions& options,
            const ProgressCallback& progress)
      : images_(images),
        model_(model),
        folder_(folder),
        options_(options),
        standings_(images.size()) {
    std::unordered_map<std::string, size_t> numbers;
    for (size_t i = 0; i < images.size(); ++i) {
      // The log holds an id as JSON does, and a file name need not be UTF-8.
      if (!numbers.emplace(as_text(parse_json(dump_json(Json(images[i].id))), "id"), i).second)
        fail<UsageError>("two pictures have the id \"{}\"", images[i].id);
      if (!options.filter) standings_[i].filter = Standing::Filter::kYes;
    }
    OldPictures old(folder);
    log_.emplace(folder, RunHeader{model.name, model.settings, {}},
                 [&](const LoggedReply& entry, LinePlace place) {
                   const auto found = numbers.find(entry.id);
                   if (found == numbers.end()) return;
                   const size_t i = found->second;
                   if (progress)
                     progress({"read", static_cast<int64_t>(i), std::ssize(images), {}});
                   if (is_current(i, entry, old)) note(i, entry, place);
                 });
    old.save();
  }

  void ask(const ProgressCallback& progress) {
    const auto plan = [&](int64_t i) {
      if (standings_[i].done()) return Batch{};
      identify(i);
      return Batch{images_[i].path, {i}};
    };
    const auto work = [&](int64_t i, const Attachment& picture, const std::stop_token& stop) {
      const Standing& standing = standings_[i];
      const bool failed_before = !standing.error.empty();
      if (standing.filter == Standing::Filter::kOpen) step(i, kRelevance, picture, stop);
      if (standing.filter == Standing::Filter::kYes && !standing.annotation)
        step(i, kAnnotation, picture, stop);
      return JobEnd{standing.done() ? "" : standing.error, failed_before};
    };
    const Progress start{
        "generate", std::ranges::count_if(standings_, &Standing::done), std::ssize(images_), {}};
    run_workload(model_, {std::ssize(images_), plan, work, start}, progress);
    log_->flush();
  }

  [[nodiscard]] Generation write(const ProgressCallback& progress) const {
    const JsonLines replies(log_path(folder_));
    Outputs outputs(folder_);
    Generation counts;
    for (int64_t i = 0; i < std::ssize(images_); ++i) {
      if (progress) progress({"write", i, std::ssize(images_), {}});
      const Standing& standing = standings_[i];
      if (standing.skipped()) {
        const bool no = standing.filter == Standing::Filter::kNo;
        ++(no ? counts.irrelevant : counts.unclear);
        outputs.skip(images_[i], no ? "irrelevant" : "unclear");
      } else if (standing.done()) {
        const Reply reply = LoggedReply::from(replies.at(*standing.annotation)).reply;
        const Annotation annotation = read_annotation(answer_of(reply), options_);
        ++(annotation.problem.empty() ? counts.complete : counts.partial);
        counts.questions += std::ssize(annotation.questions);
        outputs.add(images_[i], annotation, model_.name);
      } else {
        ++counts.failed;
        counts.failure = fmt::format("{}: {}", images_[i].id, standing.error);
        outputs.skip(images_[i], "failed: " + standing.error);
      }
    }
    outputs.commit();
    return counts;
  }

 private:
  [[nodiscard]] ChatRequest request(size_t i, std::string_view kind) const {
    const std::string& scenario = images_[i].scenario;
    return kind == kRelevance ? ChatRequest{prompt(relevance_question(scenario), Input::kImage)}
                              : annotation_request(scenario, options_);
  }

  const std::string& identify(size_t i) {
    std::string& picture = standings_[i].picture;
    if (picture.empty()) picture = identify_picture(images_[i].path);
    return picture;
  }

  /// Whether a stored reply is to what would be sent now.
  bool is_current(size_t i, const LoggedReply& entry, OldPictures& old) {
    const std::string text = request(i, entry.prompt).text;
    if (!entry.digest.empty()) return entry.digest == request_digest(text, identify(i));
    return entry.fingerprint == fingerprint(text, images_[i].path) &&
           old.matches(entry, identify(i));
  }

  void step(size_t i, std::string_view kind, const Attachment& picture,
            const std::stop_token& stop) {
    const ChatRequest sent = request(i, kind);
    const LoggedReply entry{images_[i].id,
                            std::string(kind),
                            0,
                            fingerprint(sent.text, images_[i].path),
                            ask_about(model_, sent, picture, stop),
                            request_digest(sent.text, identify(i))};
    note(i, entry, log_->append(entry));
  }

  void note(size_t i, const LoggedReply& entry, LinePlace place) {
    Standing& standing = standings_[i];
    const Reply& reply = entry.reply;
    if (reply.failed()) {
      standing.error = reply.error;
    } else if (entry.prompt == kAnnotation) {
      const Annotation annotation = read_annotation(answer_of(reply), options_);
      if (!annotation.caption.empty()) standing.annotation = place;
      standing.error =
          annotation.caption.empty() && reply.truncated() ? kCutOff : annotation.problem;
    } else if (options_.filter && reply.truncated()) {
      standing.error = kCutOff;
    } else if (options_.filter) {
      const std::optional<char> letter =
          parse_choice(answer_of(reply), relevance_question({}).options);
      using enum Standing::Filter;
      standing.filter = letter == 'A' ? kYes : (letter ? kNo : kUnclear);
    }
  }

  const std::vector<SceneImage>& images_;
  const LanguageModel& model_;
  fs::path folder_;
  const GenerateOptions& options_;
  std::vector<Standing> standings_;
  std::optional<ReplyLog> log_;
};

}  // namespace

Generation generate(const std::vector<SceneImage>& images, const LanguageModel& model,
                    const fs::path& folder, const GenerateOptions& options,
                    const ProgressCallback& progress) {
  check_range("questions", options.questions, 0, kMaxQuestionsEach);
  if (images.empty()) fail<UsageError>("there are no pictures");
  for (const auto& [scenario, text] : options.guidance) {
    if (std::ranges::count(images, scenario, &SceneImage::scenario) == 0)
      fail<UsageError>("there is guidance for \"{}\", but no picture of that scenario", scenario);
  }
  std::error_code ignored;
  if (fs::exists(folder / "questions.jsonl", ignored) && !fs::exists(log_path(folder), ignored))
    fail<UsageError>("{}: its questions would be overwritten; name a new folder", folder.string());
  check_outputs({Output{folder / "captions.jsonl"}, Output{folder / "questions.jsonl"},
                 Output{folder / "skipped.jsonl"}});
  Generator generator(images, model, folder, options, progress);
  generator.ask(progress);
  return generator.write(progress);
}

}  // namespace firesight::scene
