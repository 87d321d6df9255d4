#include "firesight/scene/choice.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"

using namespace firesight;

TEST_CASE("parse_choice gives a letter or nothing") {
  const std::vector<std::string> options{"A. Fire", "B. Smoke"};
  CHECK(parse_choice("The answer is (B)", options) == 'B');
  CHECK(parse_choice("The answer is A. No, the answer is B.", options) == 'B');
  CHECK(parse_choice("<think>The answer is B.</think> A", options) == 'A');
  CHECK(parse_choice("Smoke", options) == 'B');
  CHECK_FALSE(parse_choice("A or B", options));
  CHECK_FALSE(parse_choice("Not A", options));
  CHECK_FALSE(parse_choice("C", options));
  CHECK_FALSE(parse_choice("\xC3 \xE4\xB8", {"Fire", "Smoke"}));
  CHECK_THROWS_AS(parse_choice("A", {}), UsageError);
}

TEST_CASE("options of other shapes are read too") {
  struct Reading {
    std::string reply;
    std::vector<std::string> options;
    std::optional<char> letter;
  };
  const std::vector<Reading> readings{
      {"I notice a plume", {"A. Yes", "B. No"}, {}},
      {"No", {"A. Yes", "B. No"}, 'B'},
      {"Yes, there are two people.", {"Yes", "No"}, 'A'},
      {"No, I cannot tell.", {"Yes", "No"}, {}},
      {"C", {"Yes", "No"}, {}},
      {"Smoke", {"A. ", "B. Fire", "C. Smoke"}, 'C'},
      {"Smoke", {"B. Fire", "C. Smoke"}, 'C'},
      {"A", {"B. Fire", "C. Smoke"}, {}},
      {"A", {"A. ", "B. Fire"}, {}},
      {"Smoke above the fire", {"Smoke", "Smoke above the fire"}, 'B'},
      {"A campfire", {"A wildfire", "A campfire"}, 'B'},
      {"A. A wildfire", {"A wildfire", "A campfire"}, 'A'},
      {"B. A campfire", {"A wildfire", "A campfire"}, 'B'},
      {"A campfire", {"Campfire", "Wildfire"}, 'A'},
      {"Both A and B", {"Fire", "Smoke", "Both A and B"}, 'C'},
      {"C. Both A and B", {"Fire", "Smoke", "Both A and B"}, 'C'},
      {"Fire and smoke", {"Fire", "Smoke", "Fire and smoke"}, 'C'},
      {"None of the above.", {"Fire", "Smoke", "None of the above"}, 'C'},
      {"Cannot be determined", {"Fire", "Cannot be determined"}, 'B'},
      {"B. Not visible", {"Left", "Not visible"}, 'B'},
      {"B. Wait for help", {"Run", "Wait for help"}, 'B'},
      {"two", {"1", "2", "2.5"}, 'B'},
      {"2.5", {"1", "2", "2.5"}, 'C'},
      {"Fire", {"Fire", "Fire"}, {}},
      {"B. Fire", {"Fire", "Fire"}, 'B'},
      {"E", {"1", "2", "3", "4", "5"}, 'E'},
      {"浓烟", {"火焰", "浓烟"}, 'B'},
      {"Fumée", {"Feu", "Fumée"}, 'B'},
  };
  for (const Reading& each : readings)
    CHECK_MESSAGE(parse_choice(each.reply, each.options) == each.letter, each.reply);
}

TEST_CASE("the published parser keeps its mistakes") {
  CHECK(parse_choice_as_published("<think>A</think> b.") == 'B');
  CHECK(parse_choice_as_published("Answer: D") == 'D');
  CHECK(parse_choice_as_published("The answer is clearly B") == 'C');
  CHECK_FALSE(parse_choice_as_published("(B)"));
  CHECK_FALSE(parse_choice_as_published("Both"));
}
