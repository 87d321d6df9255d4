#include "firesight/scene/evaluate.hpp"
#include "scene/answers.hpp"
#include "scene/requests.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

struct Job {
  uint32_t question;
  Input input;
  uint8_t rotation;

  [[nodiscard]] int64_t pack() const {
    return int64_t{question} << 16 | static_cast<int64_t>(input) << 8 | rotation;
  }
  static Job unpack(int64_t code) {
    return {static_cast<uint32_t>(code >> 16), static_cast<Input>(code >> 8 & 0xFF),
            static_cast<uint8_t>(code)};
  }
};

}  // namespace

void ask_questions(const fs::path& questions, const LanguageModel& model, const fs::path& run,
                   const AskOptions& options, const ProgressCallback& progress) {
  const std::set<Input> inputs(options.inputs.begin(), options.inputs.end());
  if (inputs.empty()) fail<UsageError>("name at least one input");
  check_range("max_images", options.max_images, 0, 1e9);
  const QuestionFile file(questions, progress);
  const uint32_t images = options.max_images > 0
                              ? std::min<uint32_t>(options.max_images, file.images())
                              : file.images();
  if (inputs.contains(Input::kScenario) || inputs.contains(Input::kBoth)) file.require_scenarios();
  Answers earlier(file, progress);
  OldPictures old(run);
  ReplyLog log(run, {model.name, model.settings, relative_name(questions, run)},
               [&](const LoggedReply& entry, LinePlace) { earlier.add(entry, old); });
  old.save();

  const auto each_job = [&](uint32_t image, const auto& use) {
    for (const uint32_t question : file.about(image)) {
      for (const Input input : inputs) {
        for (int turn = 0; turn < (options.rotate ? file.rotations(question) : 1); ++turn) {
          use(Job{question, input, static_cast<uint8_t>(turn)},
              earlier.at(question, input, turn).replied());
        }
      }
    }
  };
  const auto plan = [&](int64_t image) {
    Batch batch;
    each_job(image, [&](const Job& job, bool done) {
      if (done) return;
      batch.jobs.push_back(job.pack());
      if (!has_image(job.input) || !batch.image.empty()) return;
      batch.image = file[job.question].image;
      static_cast<void>(file.picture(job.question));  // read now, just before it is encoded
    });
    return batch;
  };
  const auto work = [&](int64_t code, const Attachment& picture, const std::stop_token& stop) {
    const auto [number, input, rotation] = Job::unpack(code);
    const Asking asking(file, number, input, rotation);
    const Reply reply =
        ask_about(model, {asking.text}, has_image(input) ? picture : Attachment{}, stop);
    log.append({asking.shown.id, std::string(name_of(input)), rotation, asking.fingerprint, reply,
                asking.digest});
    return JobEnd{reply.error, earlier.at(number, input, rotation).state == Answer::State::kFailed};
  };

  Progress start{"ask", 0, 0, {}};
  for (uint32_t image = 0; image < images; ++image) {
    each_job(image, [&](const Job&, bool done) {
      ++start.total;
      start.done += done ? 1 : 0;
    });
  }
  run_workload(model, {images, plan, work, start}, progress);
  log.flush();
}

}  // namespace firesight::scene
