/// The scenarios and reasoning dimensions of SAFIRE (Li et al., arXiv 2609.07823). Question sets
/// may use any other names.
///
/// Nothing here throws an Error or changes, so any thread may use it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight::scene {

struct Scenario {
  std::string_view name, group;
  std::string_view guidance;  ///< What a model that writes questions should look at.
};

struct Dimension {
  std::string_view name, guidance;
};

/// Twenty, by group.
FIRESIGHT_API std::span<const Scenario> scenarios();
FIRESIGHT_API std::span<const Dimension> dimensions();

/// Null for an unknown name. Case, punctuation, a leading number and a final "fire" or "scene" do
/// not count, so "3.Forest Fire" and "forest_fire" are Forest.
FIRESIGHT_API const Scenario* find_scenario(std::string_view name);
FIRESIGHT_API const Dimension* find_dimension(std::string_view name);

/// A label as words: "1.Agricultural Fire" without its number, "no_fire" with a space.
FIRESIGHT_API std::string label_words(std::string_view label);

}  // namespace firesight::scene
