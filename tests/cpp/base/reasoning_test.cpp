#include "base/reasoning.hpp"

#include <doctest/doctest.h>

namespace firesight {
namespace {

TEST_CASE("thinking is left out, however it is marked") {
  for (const std::string reply : {
           "<think>It is A.</think>\n\nB",
           "It is A.</THINK>B",
           "B <think>It is A.</think>\n",
           "[THINK]It is A.[/THINK]B",
           "◁think▷It is A.◁/think▷B",
           "<seed:think>It is A.</seed:think>B",
           "<|START_THINKING|>It is A.<|END_THINKING|><|START_RESPONSE|>B<|END_RESPONSE|>",
           "<|channel|>analysis<|message|>A<|end|><|start|>assistant<|channel|>final<|message|>B",
           "<|channel>thought\nIt is A.<channel|>B",
           "analysisIt is A.assistantfinalB",
           "Here is my thought process: It is A. Here is my response: B",
       }) {
    CAPTURE(reply);
    CHECK(without_reasoning(reply) == "B");
  }
  CHECK(without_reasoning("[THINK]It is A, or").empty());
  CHECK(without_reasoning("<think>It is A.</think>").empty());
  CHECK(without_reasoning("Analysis: I think B.") == "Analysis: I think B.");
}

TEST_CASE("an answer filed as reasoning is read only from a finished reply without other text") {
  CHECK(answer_of({" \n", "B", "stop"}) == "B");
  CHECK(answer_of({"", "It is A.</think>B", "stop"}) == "B");
  CHECK(answer_of({"B", "A", "stop"}) == "B");
  CHECK(answer_of({"", "B", "length"}).empty());
  CHECK(answer_of({"", "B", "content_filter"}).empty());
}

}  // namespace
}  // namespace firesight
