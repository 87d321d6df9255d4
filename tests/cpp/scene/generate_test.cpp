#include "firesight/scene/generate.hpp"

#include <atomic>

#include "firesight/base/error.hpp"
#include "scene/scripted.hpp"
#include "scratch.hpp"

namespace firesight::scene::test {

TEST_CASE("generation counts each picture once, and resumes with those that failed") {
  const Scratch folder;
  std::vector<SceneImage> images;
  for (const char* name : {"whole", "short", "other", "vague", "busy"}) {
    std::ofstream(folder.path / name) << name;
    images.push_back({folder.path / name, "Forest", name});
  }
  std::atomic<int> requests = 0;
  bool busy = true;
  const LanguageModel writer = model_that("writer", [&](const ChatRequest& request) -> Reply {
    ++requests;
    const std::string& picture = *request.image;
    if (picture == "busy" && busy) return {.error = "try later"};
    if (request.schema.empty())
      return {picture == "other" ? "No" : picture == "vague" ? "Hm" : "A"};
    if (picture == "short") return {R"({"caption": "A ridge.", "questions": [{"dimen)"};
    return {R"({"caption": "A plume.", "questions": [{"dimension": "classification",
                "question": "What?", "options": ["Fire", "Smoke", "Fog"], "answer": "B"}]})"};
  });
  const auto out = folder.path / "out";
  const auto counts = [](const Generation& g) {
    return std::array{g.complete, g.partial, g.irrelevant, g.unclear, g.failed, g.questions};
  };

  const Generation first = generate(images, writer, out, {.questions = 1});
  CHECK(counts(first) == std::array<int64_t, 6>{1, 1, 1, 1, 1, 1});
  CHECK(first.failure == "busy: try later");
  CHECK(text_of(out / "captions.jsonl") == doctest::Contains(R"("caption":"A ridge.")"));
  CHECK(text_of(out / "skipped.jsonl") == doctest::Contains(R"("reason":"irrelevant")"));
  const Question question = read_set(out / "questions.jsonl").at(0);
  CHECK(question.id == "whole:1");
  CHECK(question.dimension == "Classification");
  CHECK(question.options.at(question.answer) == "Smoke");
  CHECK(question.options.at(3) == "None of the above");

  busy = false;
  requests = 0;
  CHECK(counts(generate(images, writer, out, {.questions = 1})) ==
        std::array<int64_t, 6>{2, 1, 1, 1, 0, 2});
  CHECK(requests == 2);
  CHECK_THROWS_WITH_AS(generate({images[0], images[0]}, writer, folder.path / "twice"),
                       doctest::Contains("two pictures have the id"), UsageError);
}

}  // namespace firesight::scene::test
