// Models to and from safetensors files. docs/models.md describes the format.
#include "firesight/base/file.hpp"
#include "nn/io/bundled_model.hpp"
#include "nn/io/foreign_names.hpp"
#include "nn/io/model_name.hpp"
#include "nn/kernels/device.hpp"
#include "nn/layers/resnet.hpp"
#include "nn/models/model_access.hpp"
#include "nn/models/model_json.hpp"

namespace firesight {
namespace fs = std::filesystem;

namespace {

constexpr int kFormatVersion = 1;
constexpr int64_t kMaxSettingsBytes = 16 << 20;
constexpr auto kModelKey = "firesight.model";
const std::string kScaleSuffix = ".scale";

fs::path file_in(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  for (const char* name : {"model.safetensors", "best.safetensors"}) {
    if (fs::exists(path / name, ignored)) return path / name;
  }
  fail("{}: the folder holds no model.safetensors or best.safetensors", path.string());
}

Model from_own_file(const TensorFile& file) {
  const Json about = parse_json(file.metadata.at(kModelKey));
  return with_json_errors([&] {
    const int version = about.at("version");
    if (version != kFormatVersion) {
      fail("a model of format {} from a newer firesight; upgrade to open it", version);
    }

    Model model = ModelAccess::assemble(about.at("architecture"), about.at("class_names"),
                                        about.at("category_ids"), read_weights(file));
    about.at("threshold").get_to(model.threshold);
    about.at("provenance").get_to(model.provenance);
    if (!(model.threshold >= 0 && model.threshold <= 1)) fail("its threshold is not from 0 to 1");
    return model;
  });
}

}  // namespace

Weights read_weights(const TensorFile& file) {
  const ThreadScope alone(1);  // many small copies, at which threads would mostly wait
  Weights weights;
  for (const auto& [name, stored] : file.tensors) {
    if (stored.dtype == "I64" || name.ends_with(kScaleSuffix) || name.starts_with("training.") ||
        name.ends_with(".num_batches_tracked")) {
      continue;
    }
    const at::Tensor& tensor = weights[name] = read_tensor(file, name);
    if (stored.dtype != "I8") continue;
    const at::Tensor scales = read_tensor(file, name + kScaleSuffix);
    if (tensor.dim() != 4 || scales.sizes() != at::IntArrayRef{tensor.size(0), 1, 1, 1}) {
      fail("the scales of {} do not fit it", name);
    }
    tensor.mul_(scales);
  }
  return weights;
}

TensorFile ModelAccess::to_file(const Model& model, Storage storage) {
  check_range("threshold", model.threshold, 0, 1);
  TensorFile file;
  file.metadata[kModelKey] = dump_json(Json{{"version", kFormatVersion},
                                            {"network", model.architecture_.network()},
                                            {"architecture", model.architecture_},
                                            {"class_names", model.class_names_},
                                            {"category_ids", model.category_ids_},
                                            {"threshold", model.threshold},
                                            {"provenance", model.provenance}});
  for (const auto& [name, tensor] : *model.weights_) {
    if (storage == Storage::kCompact && tensor.dim() == 4) {
      const auto [values, scales] = quantise_weight(tensor);
      store_tensor(file, name, values);
      store_tensor(file, name + kScaleSuffix, scales);
    } else {
      store_tensor(file, name, tensor);
    }
  }
  return file;
}

Model Model::load(const fs::path& path, const ImportOptions& options) {
  const fs::path name = file_in(path);
  TensorFile file = TensorFile::read(name);
  if (file.metadata.contains(kModelKey)) {
    if (!options.classes.empty() || options.dilated) {
      fail<UsageError>("{}: a firesight model brings its own classes and layout", name.string());
    }
    return naming(name.string(), [&] { return from_own_file(file); });
  }
  const bool from_transformers = file.tensors.contains("class_labels_classifier.weight");
  for (const std::string settings : {"config", "preprocessor_config"}) {
    const fs::path beside = name.parent_path() / (settings + ".json");
    std::error_code ignored;
    if (from_transformers && fs::exists(beside, ignored))
      file.metadata[settings] = read_file(beside, kMaxSettingsBytes);
  }
  return from_state_dict(file, name.string(), options);
}

Model Model::bundled() {
  return from_own_file(TensorFile::parse(bundled_model_bytes(), "the bundled model"));
}

void Model::save(const fs::path& path, Storage storage) const {
  check_model_name(path);
  ModelAccess::to_file(*this, storage).write(path);
}

void Model::load_backbone(const fs::path& path) {
  const fs::path name = file_in(path);
  const TensorFile file = TensorFile::read(name);
  *this = naming(fmt::format("{}: as {} weights", name.string(), architecture_.backbone), [&] {
    Weights weights = uncalibrated(*weights_);
    std::erase_if(weights, [](const auto& old) { return old.first.starts_with(kBackbonePrefix); });
    for (const auto& [key, tensor] : read_weights(file)) weights[backbone_name(key)] = tensor;
    Model model = *this;
    ModelAccess::set_weights(model, weights);
    check_all_used(weights, model, kBackbonePrefix + "layer");
    return model;
  });
}

void Model::load_state_dict(const fs::path& path) {
  const TensorFile file = TensorFile::read(path);
  *this = naming(path.string(), [&] {
    const Weights weights = with_our_names(read_weights(file));
    Model model = *this;
    model.provenance[kImportedKey] = path.filename().string();
    ModelAccess::set_weights(model, weights);
    check_all_used(weights, model);
    return model;
  });
}

}  // namespace firesight
