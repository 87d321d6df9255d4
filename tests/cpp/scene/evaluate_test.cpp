#include "firesight/scene/evaluate.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "firesight/base/error.hpp"
#include "scene/scripted.hpp"
#include "scratch.hpp"

namespace firesight::scene::test {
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

/// Two questions about each of four pictures.
std::filesystem::path write_mixed_set(const std::filesystem::path& folder) {
  std::vector<Question> questions;
  for (const char* votes :
       {"[AAA]", "[AAA]", "[BAA]", "[AAA]", "[?AA]", "[~AA]", "[!AA]", "[ABA]"}) {
    const size_t i = questions.size();
    questions.push_back(about(std::to_string(i / 2), votes, i < 4 ? "Forest" : "Candle",
                              i % 2 == 0 ? "Classification" : "Human Presence"));
  }
  return write_set(folder / "q.jsonl", questions);
}

TEST_CASE("scores tell wrong, unreadable, cut and failed replies apart") {
  const Scratch scratch;
  const auto questions = write_mixed_set(scratch.path), run = scratch.path / "run";
  ask_questions(questions, voter(0), run);
  const Scores scores = score_run(run);
  CHECK(scores.model == "voter 0");
  CHECK(scores.served_by == std::vector<std::string>{"served"});
  CHECK(scores.failure == "busy");
  const InputScores& image = scores.inputs.at(0);
  CHECK(image.overall.accuracy.value == doctest::Approx(4.0 / 7));
  CHECK(image.scenarios.at(0).first == "Forest");
  CHECK(image.scenarios.at(0).second.accuracy.value == 0.75);
  CHECK(image.groups.at(1).first == "Civil Controlled Scenes");
  CHECK(image.dimensions.at(0).second.accuracy.value == doctest::Approx(1.0 / 3));
  CHECK(image.associations.at(0).at(1) == doctest::Approx(0.5));
  const doctest::String json = to_json(scores).c_str();
  CHECK(json == doctest::Contains(R"({"version":1,"model":"voter 0")"));
  CHECK(json == doctest::Contains(R"("correct":4,"wrong":1,"invalid":1,"truncated":1,"failed":1,)"
                                  R"("unasked":0,"images":4})"));
  CHECK(json == doctest::Contains(R"("rotations":null)"));

  CHECK_THROWS_AS(ask_questions(questions, voter(1), run), UsageError);
  ask_questions(questions, voter(1), scratch.path / "second");
  const Difference gain = compare_runs(run, scratch.path / "second").at(0);
  CHECK(gain.questions == 7);
  CHECK(gain.accuracy.value == doctest::Approx(2.0 / 7));
}

TEST_CASE("rotations expose a model that always says A") {
  const Scratch scratch;
  const auto questions = write_mixed_set(scratch.path), run = scratch.path / "run";
  ask_questions(questions, voter(2), run, {.max_images = 1});
  CHECK(score_run(run).inputs.at(0).overall.unasked == 6);
  ask_questions(questions, voter(2), run, {.rotate = true});
  const InputScores scores = score_run(run).inputs.at(0);
  CHECK(scores.overall.accuracy.value == 1);
  // Wilson's bound for four pictures, with Student's t for three degrees of freedom.
  CHECK(scores.overall.accuracy.low == doctest::Approx(4 / (4 + 3.1824 * 3.1824)));
  REQUIRE(scores.rotations);
  CHECK(scores.rotations->mean.value == doctest::Approx(1.0 / 3));
  CHECK(scores.rotations->always.value == 0);
  CHECK(scores.rotations->consistent.value == 0);
  CHECK(scores.rotations->letters == std::vector<double>{1, 0, 0});
}

}  // namespace
}  // namespace firesight::scene::test
