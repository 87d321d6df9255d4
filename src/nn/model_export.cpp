// Models as the files of transformers and torchvision, from where they reach ONNX and TensorRT.
#include "core/json.hpp"
#include "firesight/file.hpp"
#include "nn/foreign_names.hpp"
#include "nn/input.hpp"
#include "nn/model_access.hpp"

namespace firesight {
namespace {

template <class Rename>
void write_state_dict(const Model& model, const std::filesystem::path& path, const Rename& rename) {
  TensorFile file{.metadata = {{"format", "pt"}}, .tensors = {}, .owners = {}};
  for (const auto& [name, tensor] : uncalibrated(ModelAccess::weights(model))) {
    // Other libraries get the network for single images.
    if (!name.starts_with("backbone.change.")) store_tensor(file, rename(name), tensor);
  }
  file.write(path);
}

Json detr_config(const Model& model) {
  const Architecture& a = model.architecture();
  Json config{{"architectures", {"DetrForObjectDetection"}},
              {"model_type", "detr"},
              {"backbone", a.backbone},
              {"use_timm_backbone", true},
              {"use_pretrained_backbone", false},
              {"dilation", a.dilated},
              {"d_model", a.channels},
              {"num_queries", a.queries},
              {"dropout", a.dropout},
              {"auxiliary_loss", a.norm_between_layers},
              {"encoder_layers", a.encoder_layers},
              {"decoder_layers", a.decoder_layers},
              {"encoder_attention_heads", a.heads},
              {"decoder_attention_heads", a.heads},
              {"encoder_ffn_dim", a.feedforward},
              {"decoder_ffn_dim", a.feedforward}};
  for (size_t i = 0; i < model.class_names().size(); ++i) {
    config["id2label"][std::to_string(i)] = model.class_names()[i];
    config["label2id"][model.class_names()[i]] = i;
  }
  return config;
}

}  // namespace

void Model::export_transformers(const std::filesystem::path& folder) const {
  if (architecture_.form != "detr") {
    fail<UsageError>("transformers has no {}; export it for torchvision", architecture_.network());
  }
  const Json preprocessing{
      {"image_processor_type", "DetrImageProcessor"},
      {"image_mean", kImageNetMean},
      {"image_std", kImageNetDeviation},
      {"size",
       {{"shortest_edge", architecture_.short_side}, {"longest_edge", architecture_.long_side}}}};
  write_state_dict(*this, folder / "model.safetensors", transformers_name);
  write_file(folder / "config.json", dump_json(detr_config(*this)) + "\n");
  write_file(folder / "preprocessor_config.json", dump_json(preprocessing) + "\n");
}

void Model::export_torchvision(const std::filesystem::path& path) const {
  if (architecture_.form == "detr")
    fail<UsageError>("torchvision has no DETR; export it for transformers");
  write_state_dict(*this, path, std::identity{});
}

}  // namespace firesight
