#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "firesight/base/file.hpp"
#include "firesight/scene/evaluate.hpp"
#include "firesight/scene/probe.hpp"
#include "scratch.hpp"

namespace firesight::scene {
namespace {

TEST_CASE("a run resumes with its extra fields in any order, but not with other values") {
  const Scratch scratch;
  const auto questions = scratch.path / "questions.jsonl";
  write_file(questions, to_jsonl({.image = scratch.path / "a.jpg",
                                  .scenario = "Forest",
                                  .text = "Is it burning?",
                                  .options = {"Yes", "No"}},
                                 scratch.path));
  int requests = 0;
  const auto answer = [&](const ChatRequest&, const std::stop_token&) {
    ++requests;
    return Reply{"A"};
  };
  const auto ask_with = [&](const std::string& settings) {
    ask_questions(questions, {"model", settings, 1, {}, answer}, scratch.path / "run",
                  {{Input::kQuestion}});
  };
  ask_with(R"(max_tokens 9, extra {"seed": 1, "top_k": 2})");
  ask_with(R"(max_tokens 9, extra {"top_k":2,"seed":1})");
  CHECK(requests == 1);
  CHECK_THROWS_AS(ask_with(R"(max_tokens 9, extra {"top_k":2,"seed":3})"), UsageError);
  CHECK_THROWS_AS(ask_with(R"(max_tokens 8, extra {"top_k":2,"seed":1})"), UsageError);
}

TEST_CASE("a probe numbers its classes in order of name") {
  const ProbeClasses classes = probe_classes({"ship", "Forest", "car", "ship"});
  CHECK(classes.names == std::vector<std::string>{"Forest", "car", "ship"});
  CHECK(classes.labels == std::vector{2, 0, 1, 2});
}

}  // namespace
}  // namespace firesight::scene
