#include <doctest/doctest.h>

#include <atomic>
#include <map>
#include <mutex>

#include "firesight/base/error.hpp"
#include "firesight/base/file.hpp"
#include "firesight/scene/choice.hpp"
#include "firesight/scene/evaluate.hpp"
#include "scratch.hpp"

namespace firesight::scene {
namespace {

constexpr int kImages = 50, kQuestions = 1000;

/// Needs no server: a picture's encoding is its name, which each question about it repeats.
struct CountingModel {
  LanguageModel model() {
    const auto encode = [this](const std::filesystem::path& path) {
      const std::scoped_lock lock(mutex);
      ++encodings[path];
      return std::make_shared<const std::string>("[" + path.stem().string() + "]");
    };
    const auto ask = [this](const ChatRequest& request, const std::stop_token&) {
      if (++requests == last_request) throw Error("the end");
      return Reply{request.text.find(*request.image) == std::string::npos ? "No" : "Yes"};
    };
    return {"counting", "", 16, encode, ask};
  }

  std::mutex mutex;
  std::map<std::filesystem::path, int> encodings;
  std::atomic<int> requests = 0;
  int last_request = 0;
};

/// Those about one picture lie far apart.
std::filesystem::path write_questions(const std::filesystem::path& folder) {
  std::string lines;
  for (int i = 0; i < kQuestions; ++i) {
    const std::string name = std::to_string(i % kImages);
    lines += to_jsonl({.image = folder / (name + ".jpg"),
                       .scenario = "Forest",
                       .text = std::string("Is it [").append(name).append("]?"),
                       .options = {"Yes", "No"}},
                      folder);
  }
  write_file(folder / "questions.jsonl", lines);
  return folder / "questions.jsonl";
}

TEST_CASE("each picture is encoded once, for all its questions, inputs and rotations") {
  const Scratch scratch;
  CountingModel counting;
  ask_questions(write_questions(scratch.path), counting.model(), scratch.path / "run",
                {{Input::kImage, Input::kBoth}, true});
  CHECK(counting.requests == 4 * kQuestions);
  CHECK(counting.encodings.size() == kImages);
  for (const auto& [path, count] : counting.encodings) CHECK(count == 1);
  for (const InputScores& each : score_run(scratch.path / "run").inputs)
    CHECK(each.rotations->always.value == 1);
}

TEST_CASE("a run that ends early keeps every reply that came") {
  const Scratch scratch;
  const std::filesystem::path questions = write_questions(scratch.path), run = scratch.path / "run";
  CountingModel counting;
  counting.last_request = 300;
  CHECK_THROWS_WITH_AS(ask_questions(questions, counting.model(), run), "the end", Error);
  CHECK(score_run(run).inputs[0].overall.correct == counting.requests - 1);
  ask_questions(questions, counting.model(), run);
  CHECK(counting.requests == kQuestions + 1);
  CHECK(score_run(run).inputs[0].overall.correct == kQuestions);
}

TEST_CASE("parse_choice gives a letter or nothing") {
  CHECK(parse_choice("The answer is (B)", {"A. Fire", "B. Smoke"}) == 'B');
  CHECK_FALSE(parse_choice("A or B", {"A. Fire", "B. Smoke"}));
  CHECK_FALSE(parse_choice("\xC3 \xE4\xB8", {"Fire", "Smoke"}));
}

}  // namespace
}  // namespace firesight::scene
