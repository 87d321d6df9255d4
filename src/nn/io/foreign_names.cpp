#include "nn/io/foreign_names.hpp"

#include <regex>

#include "base/fail.hpp"
#include "nn/layers/resnet.hpp"

namespace firesight {
namespace {

constexpr size_t kMaxNameLength = 200;  // std::regex recurses over its input
const std::string kTransformersBackbone = "model.backbone.conv_encoder.model.";

/// Applied in order. `norm2` follows the feed-forward step in the encoder, but not in the decoder.
const std::vector<std::pair<std::regex, std::string>>& renamings() {
  static const auto rules = [] {
    std::vector<std::pair<std::regex, std::string>> all;
    const auto add = [&](const char* pattern, const char* to) { all.emplace_back(pattern, to); };
    add(R"(^module\.)", "");  // saved from DistributedDataParallel
    // The original DETR.
    add(R"(^backbone\.0\.)", "backbone.");
    add(R"(^input_proj\.)", "input_projection.");
    add(R"(^query_embed\.)", "query_position_embeddings.");
    add(R"(^class_embed\.)", "class_labels_classifier.");
    add(R"(^bbox_embed\.)", "bbox_predictor.");
    add(R"(^transformer\.decoder\.norm\.)", "decoder.layernorm.");
    add(R"(^transformer\.)", "");
    add(R"(\.multihead_attn\.)", ".encoder_attn.");
    add(R"(\.linear(\d)\.)", ".fc$1.");
    add(R"(\.norm1\.)", ".self_attn_layer_norm.");
    add(R"(^(decoder.*)\.norm2\.)", "$1.encoder_attn_layer_norm.");
    add(R"(\.norm[23]\.)", ".final_layer_norm.");
    // transformers, in files and in memory.
    add(R"(^model\.backbone\.(conv_encoder\.)?model\.)", "backbone.body.");
    add(R"(^model\.)", "");
    add(R"(\.o_proj\.)", ".out_proj.");
    add(R"(\.mlp\.)", ".");
    // torchvision before 0.13, whose COCO weights are still the ones it offers.
    add(R"((_blocks\.\d)\.(weight|bias)$)", "$1.0.$2");
    add(R"(^rpn\.head\.conv\.(weight|bias)$)", "rpn.head.conv.0.0.$1");
    add(R"(_head\.conv\.2\.(weight|bias)$)", "_head.conv.1.0.$1");
    add(R"(_head\.conv\.4\.(weight|bias)$)", "_head.conv.2.0.$1");
    add(R"(_head\.conv\.6\.(weight|bias)$)", "_head.conv.3.0.$1");
    add(R"(_head\.conv\.0\.(weight|bias)$)", "_head.conv.0.0.$1");
    return all;
  }();
  return rules;
}

}  // namespace

std::string backbone_name(std::string foreign) {
  static const std::regex transformers(
      R"((?:resnet\.)?(?:embedder\.embedder|encoder\.stages\.(\d)\.layers\.(\d\d?)\.)"
      R"((?:shortcut|layer\.(\d)))\.(convolution|normalization)\.(\w{1,32}))");
  std::smatch part;
  if (std::regex_match(foreign, part, transformers)) {
    const bool conv = part[4] == "convolution";
    const int index = part[3].matched ? std::stoi(part[3]) + 1 : 1;
    std::string layer = fmt::format("{}{}", conv ? "conv" : "bn", index);
    if (part[1].matched) {
      if (!part[3].matched) layer = conv ? "downsample.0" : "downsample.1";
      layer = fmt::format("layer{}.{}.{}", std::stoi(part[1]) + 1, part[2].str(), layer);
    }
    foreign = layer + "." + part[5].str();
  }
  return kBackbonePrefix + foreign;
}

Weights with_our_names(const Weights& foreign) {
  Weights ours;
  for (const auto& [given, tensor] : foreign) {
    if (given.size() > kMaxNameLength) fail("a tensor's name is too long");
    std::string name = given;
    for (const auto& [pattern, to] : renamings()) name = std::regex_replace(name, pattern, to);
    if (name.starts_with(kBackbonePrefix))
      name = backbone_name(name.substr(kBackbonePrefix.size()));
    const size_t joined = name.find("in_proj_");
    if (joined == std::string::npos || tensor.dim() == 0 || tensor.size(0) % 3 != 0) {
      ours[name] = tensor;
      continue;
    }
    const auto parts = tensor.chunk(3);
    for (int i = 0; i < 3; ++i) {
      ours[std::string(name).replace(joined, 8, fmt::format("{}_proj.", "qkv"[i]))] = parts[i];
    }
  }
  return ours;
}

std::string transformers_name(const std::string& ours) {
  if (ours.starts_with(kBackbonePrefix))
    return kTransformersBackbone + ours.substr(kBackbonePrefix.size());
  const bool head =
      ours.starts_with("class_labels_classifier.") || ours.starts_with("bbox_predictor.");
  return head ? ours : "model." + ours;
}

}  // namespace firesight
