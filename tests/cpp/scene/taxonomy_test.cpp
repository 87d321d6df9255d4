#include "firesight/scene/taxonomy.hpp"

#include <doctest/doctest.h>

#include <set>

namespace firesight::scene {

TEST_CASE("SAFIRE has twenty scenarios in five groups and ten dimensions, each found by its name") {
  std::set<std::string_view> groups;
  for (const Scenario& scenario : scenarios()) {
    CHECK(find_scenario(scenario.name) == &scenario);
    groups.insert(scenario.group);
  }
  for (const Dimension& each : dimensions()) CHECK(find_dimension(each.name) == &each);
  CHECK(scenarios().size() == 20);
  CHECK(groups.size() == 5);
  CHECK(dimensions().size() == 10);
}

TEST_CASE("a scenario is found however its folder is spelt") {
  for (const char* name : {"3.Forest Fire", "forest_fire", "FOREST"}) {
    REQUIRE(find_scenario(name));
    CHECK(std::string(find_scenario(name)->name) == "Forest");
  }
  CHECK_FALSE(find_scenario("Forester"));
  CHECK_FALSE(find_dimension("Counting"));
  CHECK(label_words("1.Agricultural Fire") == "Agricultural Fire");
  CHECK(label_words("no_fire") == "no fire");
  CHECK(label_words("12") == "12");
}

}  // namespace firesight::scene
