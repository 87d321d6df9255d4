#include "firesight/scene/conversations.hpp"

#include <set>

#include "firesight/base/error.hpp"
#include "scene/scripted.hpp"
#include "scratch.hpp"

namespace firesight::scene::test {

TEST_CASE("conversations hold out a share of each scenario's pictures, with all their questions") {
  const Scratch folder;
  std::vector<Question> questions;
  questions.reserve(16);
  for (int i = 0; i < 16; ++i)
    questions.push_back(about(std::to_string(i % 8), "What?", i % 2 == 0 ? "Forest" : "Candle"));
  const auto file = write_set(folder.path / "q.jsonl", questions), out = folder.path / "out";

  const auto [train_images, test_images, train_questions, test_questions] =
      export_conversations(file, out, {.test_share = 0.25, .name_scenario = true});
  CHECK(std::array{train_images, test_images, train_questions, test_questions} ==
        std::array<int64_t, 4>{6, 2, 12, 4});
  std::multiset<std::string> held;
  for (const Question& question : read_set(out / "test-questions.jsonl")) {
    held.insert(question.scenario);
    const std::string name = R"("images":["../)" + question.image.filename().string() + '"';
    CHECK(text_of(out / "test.jsonl") == doctest::Contains(name.c_str()));
    CHECK(text_of(out / "train.jsonl") != doctest::Contains(name.c_str()));
  }
  CHECK(held == std::multiset<std::string>{"Candle", "Candle", "Forest", "Forest"});
  CHECK(text_of(out / "train.jsonl") == doctest::Contains(R"(Scenario: Forest\nQuestion: What?)"));
  CHECK(text_of(out / "train.jsonl") ==
        doctest::Contains(R"({"role":"assistant","content":[{"type":"text","text":"A"}]})"));
  CHECK_THROWS_WITH_AS(export_conversations(file, folder.path / "none", {.test_share = 0.01}),
                       doctest::Contains("one side empty"), UsageError);
}

}  // namespace firesight::scene::test
