#include "firesight/scene/conversations.hpp"

#include <map>

#include "base/random.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/image_header.hpp"
#include "scene/options.hpp"
#include "scene/question_file.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

/// Whether each image is held out. Copies of one file are drawn as one.
std::vector<bool> draw_test_images(const QuestionFile& file, const ConversationOptions& options,
                                   const ProgressCallback& progress) {
  std::map<size_t, uint32_t> by_content;
  std::vector<uint32_t> original(file.images());
  std::map<std::string, std::vector<uint32_t>> by_scenario;
  for (uint32_t image = 0; image < file.images(); ++image) {
    if (progress) progress({"check", image, file.images(), {}});
    const Question question = file[file.about(image).front()];
    const size_t content = std::hash<std::string>()(read_file(question.image, kMaxImageBytes));
    original[image] = by_content.emplace(content, image).first->second;
    if (original[image] == image) by_scenario[question.scenario].push_back(image);
  }

  // Rounding the running total keeps the share also where scenarios are small.
  std::vector<bool> held(file.images());
  Random random(options.seed);
  int64_t seen = 0, drawn = 0;
  for (const auto& [scenario, images] : by_scenario) {
    seen += std::ssize(images);
    const int64_t count = std::llround(options.test_share * static_cast<double>(seen)) - drawn;
    for (const int64_t i : random.choose(count, std::ssize(images))) held[images[i]] = true;
    drawn += count;
  }
  if (drawn == seen || (drawn == 0 && options.test_share > 0)) {
    fail<UsageError>("a test share of {:g} of {} different pictures leaves one side empty",
                     options.test_share, seen);
  }
  for (uint32_t image = 0; image < file.images(); ++image) held[image] = held[original[image]];
  return held;
}

std::string conversation(const Question& question, Input input, const fs::path& folder) {
  const auto text = [](const std::string& words) {
    return OrderedJson{{"type", "text"}, {"text", words}};
  };
  const OrderedJson image{{"type", "image"}};
  const OrderedJson user{{"role", "user"},
                         {"content", OrderedJson::array({image, text(prompt(question, input))})}};
  const OrderedJson assistant{
      {"role", "assistant"}, {"content", OrderedJson::array({text({letter_of(question.answer)})})}};
  return versioned_line({{"id", question.id},
                         {"images", OrderedJson::array({relative_name(question.image, folder)})},
                         {"messages", OrderedJson::array({user, assistant})}});
}

}  // namespace

ConversationCounts export_conversations(const fs::path& questions, const fs::path& folder,
                                        const ConversationOptions& options,
                                        const ProgressCallback& progress) {
  check_range("test_share", options.test_share, 0, 1);
  const QuestionFile file(questions, progress);
  if (options.name_scenario) file.require_scenarios();
  const Input input = options.name_scenario ? Input::kBoth : Input::kImage;
  ConversationCounts counts;
  write_folder(folder, [&](const fs::path& staging) {
    const std::vector<bool> held = draw_test_images(file, options, progress);
    AtomicFile train(staging / "train.jsonl"), test(staging / "test.jsonl");
    AtomicFile test_questions(staging / "test-questions.jsonl");
    for (uint32_t image = 0; image < file.images(); ++image) {
      if (progress) progress({"write", image, file.images(), {}});
      ++(held[image] ? counts.test_images : counts.train_images);
      for (const uint32_t number : file.about(image)) {
        const Question question = file[number];
        ++(held[image] ? counts.test_questions : counts.train_questions);
        (held[image] ? test : train).write(conversation(question, input, folder));
        if (held[image]) test_questions.write(to_jsonl(question, folder));
      }
    }
    for (AtomicFile* output : {&train, &test, &test_questions}) output->commit();
  });
  return counts;
}

}  // namespace firesight::scene
