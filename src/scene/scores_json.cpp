#include "firesight/scene/evaluate.hpp"
#include "scene/json_lines.hpp"

namespace firesight::scene {
namespace {

OrderedJson json_of(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

OrderedJson json_of(const Tally& tally) {
  return {{"accuracy", json_of(tally.accuracy)},
          {"published", tally.published},
          {"correct", tally.correct},
          {"wrong", tally.wrong},
          {"invalid", tally.invalid},
          {"truncated", tally.truncated},
          {"failed", tally.failed},
          {"unasked", tally.unasked},
          {"images", tally.images}};
}

OrderedJson json_of(const Tallies& tallies) {
  OrderedJson::object_t object;
  for (const auto& [name, tally] : tallies) object.emplace_back(name, json_of(tally));
  return object;
}

OrderedJson json_of(const std::optional<Rotations>& rotations) {
  if (!rotations) return nullptr;
  return {{"questions", rotations->questions},
          {"mean", json_of(rotations->mean)},
          {"always", json_of(rotations->always)},
          {"consistent", json_of(rotations->consistent)},
          {"letters", rotations->letters}};
}

}  // namespace

std::string to_json(const Scores& scores) {
  OrderedJson inputs = OrderedJson::object();
  for (const InputScores& each : scores.inputs) {
    inputs[std::string(name_of(each.input))] = {
        {"overall", json_of(each.overall)},  {"scenarios", json_of(each.scenarios)},
        {"groups", json_of(each.groups)},    {"dimensions", json_of(each.dimensions)},
        {"associations", each.associations}, {"rotations", json_of(each.rotations)}};
  }
  return versioned_line({{"model", scores.model},
                         {"settings", scores.settings},
                         {"served_by", scores.served_by},
                         {"questions", scores.questions.string()},
                         {"failed_requests", scores.failed_requests},
                         {"inputs", inputs}});
}

}  // namespace firesight::scene
