// Models as the files of transformers and torchvision, from where they reach ONNX and TensorRT.
#include "base/json.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/output.hpp"
#include "nn/io/foreign_names.hpp"
#include "nn/io/model_name.hpp"
#include "nn/kernels/input.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

template <class Rename>
void write_state_dict(const Model& model, const std::filesystem::path& path, const Rename& rename) {
  TensorFile file{.metadata = {{"format", "pt"}}, .tensors = {}, .owners = {}};
  for (const auto& [name, tensor] : uncalibrated(ModelAccess::weights(model)))
    store_tensor(file, rename(name), tensor);
  file.write(path);
}

/// torchvision's RetinaNet fixes its anchors, its levels and the depth of its heads.
bool is_torchvision_retinanet(const Architecture& architecture) {
  const auto layout = [](const Architecture& a) {
    return std::tuple(a.form, a.first_level, a.last_level, a.class_convs, a.box_convs);
  };
  return layout(architecture) == layout(Architecture::preset("standard"));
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
    fail<UsageError>("only a DETR exports for transformers, and this is a {}",
                     architecture_.network());
  }
  check_model_name(folder);
  check_outputs({Output{folder / "model.safetensors", OutputKind::kModel},
                 Output{folder / "config.json"}, Output{folder / "preprocessor_config.json"}});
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
  if (architecture_.form != "faster-rcnn" && !is_torchvision_retinanet(architecture_)) {
    fail<UsageError>(
        "torchvision cannot load this {} RetinaNet: it has only the standard form, with levels 3 "
        "to 7 and four convolutions in each head",
        architecture_.form);
  }
  check_model_name(path);
  write_state_dict(*this, path, std::identity{});
}

}  // namespace firesight
