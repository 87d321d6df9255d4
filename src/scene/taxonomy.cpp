#include "firesight/scene/taxonomy.hpp"

#include <array>

#include "base/text.hpp"

namespace firesight::scene {
namespace {

constexpr std::string_view kNatural = "Natural Phenomena", kIndustrial = "Industrial Operations",
                           kAccident = "Accident Incidents",
                           kRecreation = "Recreational Activities",
                           kCivil = "Civil Controlled Scenes";

constexpr auto kScenarios = std::to_array<Scenario>({
    {"Grassland", kNatural, "the fire line, the burnt ground, the wind, and whether it is managed"},
    {"Volcano", kNatural, "lava, ash and steam, the vent, and what lies in their way"},
    {"Forest", kNatural, "ground or crown fire, its spread, the plume, and crews or homes nearby"},
    {"Meteor", kNatural, "the trail, its direction and fragments, and whether it is a photograph"},
    {"Aerospace assets", kIndustrial, "exhaust, the phase of flight, and signs of a failure"},
    {"Flare stack", kIndustrial, "the flame at the tip, soot, and whether the plant runs normally"},
    {"Metal forging", kIndustrial, "the furnace, glowing metal, sparks, and the workers' gear"},
    {"Residential fire", kAccident, "the floors and rooms on fire, the smoke, and rescue work"},
    {"Explosion", kAccident, "the fireball, debris, damage, and whether it was planned"},
    {"Vehicle fire", kAccident, "the kind of vehicle, the part on fire, traffic, and responders"},
    {"Firework", kRecreation, "the bursts, their colours and smoke, and the spectators"},
    {"SkyLantern", kRecreation, "the lanterns or balloons, their burners, and where they drift"},
    {"Barbecue", kRecreation, "the grill, its fuel, flare-ups, the food, and who tends it"},
    {"Campfire", kRecreation, "the pit or ring, the fuel around it, and whether it is attended"},
    {"Torch", kRecreation, "who carries it, the occasion, and what is close to the flame"},
    {"Waste disposal", kCivil, "what is burning, what contains it, and the colour of the smoke"},
    {"Gas stove", kCivil, "the lit burners, the flame's colour, and the cookware"},
    {"Incense burning", kCivil, "the embers, the thin smoke, the holder, and the occasion"},
    {"Candle", kCivil, "how many are lit, their holders, and what could catch fire"},
    {"Smoking", kCivil, "what is smoked, the ember, the exhaled smoke, and the place"},
});

constexpr auto kDimensions = std::to_array<Dimension>({
    {"Target Counting", "how many fires or plumes there are"},
    {"Classification", "what kind of fire or smoke it is"},
    {"General Reasoning", "its cause, its danger, or what will happen next"},
    {"Fire/Smoke Intention", "whether it is deliberate, and what for"},
    {"Emotional Response", "how people react, or would react"},
    {"Linguistic Polysemy", "whether a phrase such as 'on fire' holds literally here"},
    {"Fire/Smoke Attributes", "colour, size, density or intensity"},
    {"Spatial Correlation", "where the smoke is in relation to the fire"},
    {"Position Identification", "where in the picture the fire or smoke is"},
    {"Human Presence", "whether people are there"},
});

std::string key_of(std::string_view name) {
  std::string key = lower(label_words(name));
  std::erase_if(key, [](char c) { return std::string_view(" -/.").find(c) != std::string::npos; });
  for (const std::string_view suffix : {"scene", "fire"}) {
    if (key.ends_with(suffix)) key.resize(key.size() - suffix.size());
  }
  return key;
}

template <class Entry, size_t kCount>
const Entry* find(const std::array<Entry, kCount>& entries, std::string_view name) {
  const auto found =
      std::ranges::find(entries, key_of(name), [](const Entry& each) { return key_of(each.name); });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Scenario> scenarios() { return kScenarios; }
std::span<const Dimension> dimensions() { return kDimensions; }
const Scenario* find_scenario(std::string_view name) { return find(kScenarios, name); }
const Dimension* find_dimension(std::string_view name) { return find(kDimensions, name); }

std::string label_words(std::string_view label) {
  std::string_view rest =
      label.substr(std::min(label.find_first_not_of("0123456789"), label.size()));
  if (rest.starts_with('.')) rest.remove_prefix(1);
  std::string words(rest.empty() ? label : rest);
  std::ranges::replace(words, '_', ' ');
  return std::string(trim(words));
}

}  // namespace firesight::scene
