#include "firesight/scene/question.hpp"

#include "firesight/base/error.hpp"
#include "scene/scripted.hpp"
#include "scratch.hpp"

namespace firesight::scene::test {

TEST_CASE("each input has a name, and two have a picture") {
  for (const auto& [input, name] : {std::pair{Input::kQuestion, "question"},
                                    {Input::kScenario, "scenario"},
                                    {Input::kImage, "image"},
                                    {Input::kBoth, "both"}}) {
    CHECK(std::string(name_of(input)) == name);
    CHECK(input_named(name) == input);
    CHECK(has_image(input) == (input >= Input::kImage));
  }
  CHECK_THROWS_AS(input_named("picture"), UsageError);
}

TEST_CASE("the prompt is the published one, with the scenario where the input has it") {
  const Question question = about("a.jpg", "What is it?", "3.Forest_Fire");
  const std::string rule =
      "Answer with the option letter (A, B, or C) only from the given choices directly.\n\n";
  const std::string rest = "Question: What is it?\nA. Fire\nB. Smoke\nC. Fog\n\nAnswer:";
  CHECK(prompt(question, Input::kImage) == rule + rest);
  CHECK(prompt(question, Input::kBoth) == rule + "Scenario: Forest Fire\n" + rest);
}

TEST_CASE("options turn with their answer, unless their place matters") {
  const Question question{.options = {"Fire", "Smoke", "Fog", "None of the above"}, .answer = 2};
  CHECK(count_rotations(question) == 3);
  CHECK(rotated(question, 1).options ==
        std::vector<std::string>{"Fog", "Fire", "Smoke", "None of the above"});
  CHECK(rotated(question, 1).answer == 0);
  CHECK(rotated(question, 3).options == question.options);
  const Question fixed{.options = {"Fire", "Smoke", "Both A and B"}};
  CHECK(count_rotations(fixed) == 1);
  CHECK(rotated(fixed, 1).options == fixed.options);
}

TEST_CASE("a question's line reads back as it was written") {
  const Scratch folder;
  const std::string line =
      R"({"version":1,"id":"7","image":"images/7.jpg","scenario":"Forest","group":"Own",)"
      R"("dimension":"Kind","question":"What?","options":["A. Fire","B. Smoke"],"answer":"B"})";
  const Question question = parse_question(line, folder.path);
  CHECK(question.image == folder.path / "images/7.jpg");
  CHECK(question.options == std::vector<std::string>{"Fire", "Smoke"});
  CHECK(question.answer == 1);
  CHECK(to_jsonl(question, folder.path) == line + "\n");
  CHECK_THROWS_WITH_AS(parse_question(R"({"question":"?","options":["x","y"],"answer":1})", {}),
                       doctest::Contains("must be a letter"), Error);
}

TEST_CASE("a file's questions are numbered, and none is handed over if one is wrong") {
  const Scratch folder;
  const auto file = write_set(folder.path / "q.jsonl", {about("a", "One?"), about("b", "Two?")});
  CHECK(read_set(file).at(1).id == "1");
  CHECK(read_set(file).at(1).text == "Two?");
  std::ofstream(file, std::ios::app) << "{}\n";
  CHECK_THROWS_WITH_AS(read_questions(file, [](const Question&) { FAIL("it was handed over"); }),
                       doctest::Contains("q.jsonl: line 3"), Error);
}

}  // namespace firesight::scene::test
