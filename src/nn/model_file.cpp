// Models to and from safetensors files. docs/models.md describes the format.
#include "nn/bundled_model.hpp"
#include "nn/model_access.hpp"
#include "nn/model_json.hpp"
#include "nn/resnet.hpp"

namespace firesight {
namespace fs = std::filesystem;

namespace {

constexpr int kFormatVersion = 1;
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

/// Leaves out integer buffers, such as batch counts, and a checkpoint's training state.
Weights read_weights(const TensorFile& file) {
  Weights weights;
  for (const auto& [name, stored] : file.tensors) {
    if (stored.dtype == "I64" || name.ends_with(kScaleSuffix) || name.starts_with("training.")) {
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

/// Tensors that an architecture has no place for are a sign that it is the wrong one.
void check_all_used(const Weights& given, const Model& model, const std::string& prefix) {
  for (const auto& [name, tensor] : given) {
    if (name.starts_with(prefix) && !ModelAccess::weights(model).contains(name)) {
      fail("the architecture has no place for the tensor {}", name);
    }
  }
}

}  // namespace

TensorFile ModelAccess::to_file(const Model& model, Storage storage) {
  check_range("threshold", model.threshold, 0, 1);
  TensorFile file;
  file.metadata[kModelKey] = dump_json(Json{{"version", kFormatVersion},
                                            {"network", "retinanet"},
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

Model ModelAccess::from_file(const TensorFile& file) {
  const auto text = file.metadata.find(kModelKey);
  if (text == file.metadata.end()) fail("not a firesight model: it does not describe itself");
  const Json description = parse_json(text->second);
  Model model;
  try {
    with_json_errors([&] {
      const int version = description.at("version");
      if (version != kFormatVersion || description.at("network") != "retinanet") {
        fail("a model of format {} from a newer firesight; upgrade to open it", version);
      }
      description.at("architecture").get_to(model.architecture_);
      description.at("class_names").get_to(model.class_names_);
      description.at("category_ids").get_to(model.category_ids_);
      description.at("threshold").get_to(model.threshold);
      description.at("provenance").get_to(model.provenance);
    });
    model.architecture_.check();
    check_range("threshold", model.threshold, 0, 1);
  } catch (const UsageError& error) {
    fail("{}", error.what());  // the file is at fault, not the call
  }
  if (model.category_ids_.size() != model.class_names_.size()) {
    fail("its class names and category ids differ in number");
  }
  const Weights weights = read_weights(file);
  set_weights(model, weights);
  check_all_used(weights, model, "");
  return model;
}

Model Model::load(const fs::path& path) {
  const fs::path name = file_in(path);
  const TensorFile file = TensorFile::read(name);
  return naming(name.string(), [&] { return ModelAccess::from_file(file); });
}

Model Model::bundled() {
  return ModelAccess::from_file(TensorFile::parse(bundled_model_bytes(), "the bundled model"));
}

void Model::save(const fs::path& path, Storage storage) const {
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
    const Weights weights = read_weights(file);
    Model model = *this;
    ModelAccess::set_weights(model, weights);
    check_all_used(weights, model, "");
    return model;
  });
}

}  // namespace firesight
