// The weights that a run starts from.
#include "base/fail.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace {

/// torchvision's first weights. Those of later recipes lose much more in int8.
std::string imagenet_weights(const Architecture& architecture) {
  return fmt::format("timm/{}.tv_in1k", architecture.backbone);
}

bool has_coco_weights(const Architecture& architecture) {
  return architecture.form == "detr" && architecture.backbone != "resnet18";
}

}  // namespace

std::string default_weights(const Architecture& architecture) {
  architecture.check();
  if (!has_coco_weights(architecture)) return imagenet_weights(architecture);
  return fmt::format("facebook/detr-resnet-{}{}", architecture.backbone == "resnet50" ? 50 : 101,
                     architecture.dilated ? "-dc5" : "");
}

bool names_weights_file(const std::filesystem::path& weights) {
  return !weights.empty() && weights != "auto" && weights != "imagenet" && weights != "none";
}

TrainOptions with_starting_weights(TrainOptions options) {
  const std::filesystem::path asked = options.backbone_weights;
  if (names_weights_file(asked)) return options;
  options.backbone_weights.clear();
  if (options.start || options.transfer || asked.empty() || asked == "none") return options;
  const Architecture& architecture = options.architecture.value();
  const std::string name =
      asked == "auto" ? default_weights(architecture) : imagenet_weights(architecture);
  const bool transfers = asked == "auto" && has_coco_weights(architecture);
  if (!options.fetch_weights) {
    fail<UsageError>(
        "this run starts from {} on the Hugging Face hub. Download that and give it as {}, or set "
        "fetch_weights; or set backbone_weights to \"none\" for random weights",
        name, transfers ? "transfer" : "backbone_weights");
  }
  const std::filesystem::path fetched = options.fetch_weights(name);
  if (fetched.empty()) fail("{}: fetch_weights gave no file", name);
  if (transfers) {
    options.transfer = Model::load(fetched);
  } else {
    options.backbone_weights = fetched;
  }
  return options;
}

}  // namespace firesight
