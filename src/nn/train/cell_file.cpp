#include "nn/train/cell_file.hpp"

#include <fmt/ranges.h>

#include "base/digest.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/folder.hpp"
#include "firesight/data/dataset_check.hpp"
#include "firesight/data/splits.hpp"
#include "nn/models/model_access.hpp"
#include "nn/models/model_json.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr int kCellVersion = 2;
constexpr int64_t kMaxCellBytes = int64_t{64} << 20;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Value>
std::optional<Value> unless_null(const nlohmann::ordered_json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

std::string digest_of(Model model) {
  model.provenance.clear();  // it may hold the file's name
  return digest(ModelAccess::to_file(model, Storage::kExact).serialise());
}

Json digests_of(const std::vector<fs::path>& files) {
  Json digests = Json::object();
  for (const fs::path& file : files) digests[file.filename().string()] = digest_file(file);
  return digests;
}

/// A word such as "auto" stands for itself.
Json identify_weights(const fs::path& weights) {
  if (weights.empty()) return "none";
  if (!names_weights_file(weights)) return weights.string();
  return fs::is_directory(weights) ? digests_of(list_files(weights)) : Json(digest_file(weights));
}

/// Under the names of Python's keywords, as version 1 has them.
Json grid_settings(const TrainOptions& options) {
  Json settings = options;
  settings.erase("augment");
  settings.update(Json(options.augment));
  settings.update({{"learning_rate", or_null(options.learning_rate)},
                   {"backbone_rate", or_null(options.backbone_rate)},
                   {"weight_decay", or_null(options.weight_decay)},
                   {"max_gradient_norm", or_null(options.max_gradient_norm)},
                   {"hold_out", options.hold_out},
                   {"precision", options.precision}});
  return settings;
}

/// Version 1 has Python's NaN, which is no JSON.
std::string with_null_for_nan(std::string text) {
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (!quoted && text.compare(i, 3, "NaN") == 0) text.replace(i, 3, "null");
    if (text[i] == '\\') ++i;
  }
  return text;
}

}  // namespace

GridPlan::GridPlan(const Dataset& data, const Dataset& truth, const BenchmarkOptions& options,
                   const ProgressCallback& progress)
    : training_(options.training),
      plan_{{"negatives", nullptr},
            {"minutes", or_null(options.minutes)},
            {"backbone", options.backbone},
            {"side", or_null(options.side)},
            {"sequences", Json::array()},
            {"settings", grid_settings(training_)},
            {"architecture", or_null(training_.architecture)},
            {"weights", identify_weights(training_.backbone_weights)},
            {"transfer", training_.transfer ? Json(digest_of(*training_.transfer)) : Json()}},
      names_{{"negatives", nullptr}, {"sequences", Json::array()}} {
  for (const fs::path& folder : options.sequences) {
    const std::string name = fs::canonical(folder).filename();
    plan_["sequences"].push_back(Json::array({name, digests_of(fire_frames(folder))}));
    names_["sequences"].push_back(name);
  }
  const auto add = [&](const char* name, const Dataset& set) {
    plan_[name] = content_digest({&set}, progress);
    names_[name] = fingerprint({&set});
  };
  add("data", data);
  add("val", truth);
  if (training_.negatives) add("negatives", training_split(*training_.negatives));
  plan_ = parse_json(dump_json(plan_));  // as the file will have names that are not UTF-8
}

Json GridPlan::upgraded(const Json& old) const {
  Json plan = old;
  for (const auto& [key, names] : names_.items()) {
    if (old.at(key) == names) plan[key] = plan_.at(key);
  }
  // It holds only the settings that the caller gave.
  const Json& given = old.at("settings");
  plan["settings"] = grid_settings({});
  for (auto& [key, value] : plan["settings"].items()) value = given.value(key, value);
  const auto is_given = [&](const char* key) { return !given.value(key, Json()).is_null(); };
  // An object was stored as its repr, and a hub name is not fetched for this.
  for (const char* key : {"architecture", "transfer"}) {
    plan[key] =
        is_given(key) && !plan_.at(key).is_null() ? plan_.at(key) : given.value(key, Json());
  }
  const fs::path source = is_given("transfer") ? given.at("transfer").get<std::string>() : "";
  if (source == "bundled") {
    plan["transfer"] = digest_of(Model::bundled());
  } else if (fs::is_directory(source) ||
             (source.extension() == ".safetensors" && fs::exists(source))) {
    plan["transfer"] = digest_of(Model::load(source));
  }
  const Json named = given.value("weights", Json("auto"));
  const fs::path weights = named.is_null() ? "none" : named.get<std::string>();
  if (!names_weights_file(weights) || fs::exists(weights)) {
    plan["weights"] = identify_weights(weights);
  } else {
    plan["weights"] = names_weights_file(training_.backbone_weights) ? plan_.at("weights") : named;
  }
  return plan;
}

template <class Work>
auto CellFile::reading(const Work& work) const {
  return naming(path_.string() + ": it is not a benchmark's file",
                [&] { return with_json_errors(work); });
}

CellFile::CellFile(const fs::path& folder, const GridPlan& plan)
    : path_(folder / "cell.json"), state_{{"version", kCellVersion}, {"plan", plan.json()}} {
  if (std::error_code ignored; !fs::exists(path_, ignored)) return;
  const std::string text = with_null_for_nan(read_file(path_, kMaxCellBytes));
  const int version = reading([&] {
    check_json_syntax(text);
    state_ = nlohmann::ordered_json::parse(text);
    if (state_.contains("epochs")) epochs = state_["epochs"].get<double>();
    return state_.at("version").get<int>();
  });
  if (version != 1 && version != kCellVersion)
    fail("{}: it is from a newer firesight; upgrade to open it", path_.string());
  std::vector<std::string> changed;
  reading([&] {
    const Json stored = version == 1 ? plan.upgraded(state_.at("plan")) : Json(state_.at("plan"));
    for (const auto& [key, value] : plan.json().items()) {
      if (stored.value(key, Json()) != value) changed.push_back(key);
    }
  });
  if (!changed.empty())
    fail<UsageError>("{}: it holds a run with other {}", folder.string(), fmt::join(changed, ", "));
  if (version == kCellVersion) return;
  state_["version"] = kCellVersion;
  state_["plan"] = plan.json();
  write();
}

bool CellFile::read_figures(BenchmarkCell& cell) const {
  if (!state_.contains("metrics")) return false;
  reading([&] {
    cell.steps = state_.at("steps");
    cell.threshold = state_.at("threshold");
    for (const auto& metric : state_.at("metrics").items()) {
      const auto at = [&](size_t i) {
        return unless_null<double>(metric.value().at(i)).value_or(NAN);
      };
      cell.metrics.emplace_back(metric.key(), Estimate{at(0), at(1), at(2)});
    }
    for (const auto& fire : state_.at("fires")) {
      cell.fires.push_back({fire.at(0).get<std::string>(), unless_null<double>(fire.at(1)),
                            unless_null<int64_t>(fire.at(2))});
    }
    cell.notes = state_.value("notes", Notes());
  });
  return true;
}

void CellFile::write() {
  if (epochs) state_["epochs"] = *epochs;
  write_file(path_, state_.dump(1, ' ', false, Json::error_handler_t::replace));
}

void CellFile::write_figures(const BenchmarkCell& cell) {
  state_["steps"] = cell.steps;
  state_["threshold"] = cell.threshold;
  for (const auto& [name, each] : cell.metrics)
    state_["metrics"][name] = {each.value, each.low, each.high};
  Json fires = Json::array();
  for (const FireTime& fire : cell.fires)
    fires.push_back({fire.name, or_null(fire.minutes), or_null(fire.false_alarms)});
  state_["fires"] = fires;
  state_["notes"] = cell.notes;
  write();
}

}  // namespace firesight
