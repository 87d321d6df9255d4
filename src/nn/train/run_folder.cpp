#include "nn/train/run_folder.hpp"

#include <ATen/DLConvertor.h>
#include <fmt/ranges.h>

#include "base/checksum.hpp"
#include "firesight/base/file.hpp"
#include "nn/layers/resnet.hpp"
#include "nn/models/model_access.hpp"
#include "nn/models/model_json.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace fs = std::filesystem;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Validation, step, loss, ap, ap50, ap33, threshold)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, step, loss, history)

namespace {

constexpr int kFormatVersion = 1;
constexpr auto kRunKey = "firesight.training";

/// Of the weights that a run was given. Random ones follow from the seed, but their last bits vary
/// from CPU to CPU, and a run may move.
std::string given_weights(const Model& start, const TrainOptions& options) {
  Checksum sum;
  const TensorFile file = ModelAccess::to_file(options.transfer.value_or(start), Storage::kExact);
  for (const auto& [name, tensor] : file.tensors) {
    const bool backbone = !options.backbone_weights.empty() && name.starts_with(kBackbonePrefix);
    if (options.start || options.transfer || backbone) sum.add(tensor.bytes);
  }
  return sum.text();
}

Json settings_of(const TrainingData& data, const TrainOptions& options, const Model& start,
                 const ProgressCallback& progress) {
  Json settings = options;
  settings["learning_rate"] = *options.learning_rate;
  settings["backbone_rate"] = *options.backbone_rate;
  settings["weight_decay"] = *options.weight_decay;
  settings["max_gradient_norm"] = *options.max_gradient_norm;
  settings["architecture"] = start.architecture();
  settings["data"] = data.fingerprint();
  settings["starting_weights"] = given_weights(start, options);
  settings["pictures"] = data.content_digest(progress);
  return settings;
}

}  // namespace

RunFolder::RunFolder(fs::path folder) : folder_(std::move(folder)) {
  if (std::error_code ignored; fs::exists(folder_, ignored)) open();
}

void RunFolder::open() {
  lock_.emplace(folder_, "another run is training in this folder");
  if (fs::exists(last())) {
    checkpoint_ = TensorFile::read(last());
  } else if (fs::exists(best())) {
    fail<UsageError>("{}: it would be overwritten; train in another folder", best().string());
  }
  AtomicFile::remove_leftovers(best());
  AtomicFile::remove_leftovers(last());
}

std::string RunFolder::stored_data() const {
  if (!checkpoint_) return {};
  // `claim` says what is wrong with a file that has none.
  if (!checkpoint_->metadata.contains(kRunKey)) return "?";
  const Json run = Json::parse(checkpoint_->metadata.at(kRunKey), nullptr, false);
  const Json::json_pointer place("/settings/data");
  return run.contains(place) && run[place].is_string() ? run[place].get<std::string>() : "?";
}

std::optional<std::pair<TensorFile, RunState>> RunFolder::claim(const TrainingData& data,
                                                                const TrainOptions& options,
                                                                const Model& start,
                                                                const ProgressCallback& progress) {
  settings_ = dump_json(settings_of(data, options, start, progress));
  if (!lock_) open();
  if (!checkpoint_) return std::nullopt;
  TensorFile file = std::move(*checkpoint_);
  checkpoint_.reset();
  const RunState state = naming(last().string(), [&] {
    if (!file.metadata.contains(kRunKey)) fail("not a training checkpoint");
    return with_json_errors([&] {
      const Json run = parse_json(file.metadata.at(kRunKey));
      if (run.at("version") != kFormatVersion) fail("a checkpoint from a newer firesight");
      const Json settings = parse_json(settings_);
      Json stored = run.at("settings");
      stored.emplace("max_gradient_norm", 10);  // where a checkpoint does not say
      stored.emplace("keep", 0);
      // Up to 0.4.0 a run kept no digest of its pictures. Where the labels differ, that is enough.
      if (!stored.contains("pictures") || stored.at("data") != settings.at("data"))
        stored["pictures"] = settings.at("pictures");
      stored["augment"] = stored.at("augment").get<AugmentOptions>();
      std::vector<std::string> changed;
      for (const auto& item : settings.items()) {
        if (stored.at(item.key()) != item.value()) changed.push_back(item.key());
      }
      if (!changed.empty()) {
        fail<UsageError>(
            "{}: it holds a run with other {}; repeat that run's settings to resume "
            "it, or train in another folder",
            folder_.string(), fmt::join(changed, ", "));
      }
      return run.at("state").get<RunState>();
    });
  });
  return std::pair{std::move(file), state};
}

void RunFolder::write(TensorFile checkpoint, const RunState& state) const {
  checkpoint.metadata[kRunKey] = dump_json(
      Json{{"version", kFormatVersion}, {"settings", parse_json(settings_)}, {"state", state}});
  checkpoint.write(last());
}

std::string share_fingerprint(const std::string& fingerprint, const ProcessGroup& team) {
  const at::Tensor letters = at::zeros({16}, at::kLong);
  std::ranges::copy(fingerprint.substr(0, letters.numel() - 1), letters.data_ptr<int64_t>());
  if (team.size > 1) team.sum(at::toDLPack(letters));
  const int64_t* first = letters.data_ptr<int64_t>();
  return {first, std::find(first, first + letters.numel(), 0)};
}

}  // namespace firesight
