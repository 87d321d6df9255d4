// Detectors that other libraries trained: their layout and classes, read from what they saved.

#include <sstream>

#include "base/json.hpp"
#include "base/text.hpp"
#include "nn/io/foreign_names.hpp"
#include "nn/kernels/input.hpp"
#include "nn/layers/resnet.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

using Classes = std::map<int64_t, std::string>;

constexpr int kCocoIds = 91;
constexpr int kMaxDepth = 32;

Classes coco_classes() {
  std::istringstream names(
      ",person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,,"
      "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,,"
      "backpack,umbrella,,,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,"
      "baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,,wine glass,cup,fork,"
      "knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,"
      "chair,couch,potted plant,bed,,dining table,,,toilet,,tv,laptop,mouse,remote,keyboard,"
      "cell phone,microwave,oven,toaster,sink,refrigerator,,book,clock,vase,scissors,teddy bear,"
      "hair drier,toothbrush");
  Classes classes;
  std::string name;
  for (int64_t id = 0; std::getline(names, name, ','); ++id) {
    if (!name.empty()) classes[id] = name;
  }
  return classes;
}

/// By the number of class ids, which Nemo calls `num_cl`.
Classes nemo_classes(int ids) {
  if (ids == 2) return {{1, "smoke"}};
  if (ids == 4) return {{1, "low"}, {2, "mid"}, {3, "high"}};
  if (ids == 5) return {{1, "low"}, {2, "mid"}, {3, "high"}, {4, "dummy"}};
  if (ids == 6) return {{1, "low"}, {3, "mid"}, {5, "high"}};
  if (ids == 8) return {{1, "low"}, {3, "mid"}, {5, "high"}, {7, "dummy"}};
  return {};
}

void drop_nulls(Json& json, int depth = 0) {
  if (!json.is_structured()) return;
  if (depth > kMaxDepth) fail("it is nested too deeply");
  for (auto item = json.begin(); item != json.end();) {
    drop_nulls(*item, depth + 1);
    item = json.is_object() && item->is_null() ? json.erase(item) : std::next(item);
  }
}

/// What a file tells about its detector.
struct Layout {
  Architecture architecture;
  int first_id = 0, ids = 0;  ///< The class logits stand for these ids.
  Classes classes{};
};

class StateDict {
 public:
  explicit StateDict(const TensorFile& file)
      : file_(file), weights_(with_our_names(read_weights(file))) {}

  [[nodiscard]] const Weights& weights() const { return weights_; }
  [[nodiscard]] bool has(const std::string& layer) const {
    return weights_.contains(layer + ".weight");
  }
  [[nodiscard]] int outputs_of(const std::string& layer) const {
    if (!has(layer)) fail("the tensor {}.weight is missing", layer);
    const at::Tensor& weight = weights_.at(layer + ".weight");
    return weight.dim() == 0 ? 0 : static_cast<int>(weight.size(0));
  }
  /// How many of the layers BEFORE0AFTER, BEFORE1AFTER, ... there are.
  [[nodiscard]] int count(const std::string& before, const std::string& after) const {
    int index = 0;
    while (has(fmt::format("{}{}{}", before, index, after))) ++index;
    return index;
  }
  [[nodiscard]] std::string backbone() const {
    if (!has(kBackbonePrefix + "layer1.0.conv3")) return "resnet18";
    return has(kBackbonePrefix + "layer3.6.conv1") ? "resnet101" : "resnet50";
  }
  /// The JSON object under a metadata key, without its nulls; empty where there is none.
  [[nodiscard]] Json settings(const std::string& key) const {
    if (!file_.metadata.contains(key)) return Json::object();
    return naming(key, [&] {
      Json given = parse_json(file_.metadata.at(key));
      drop_nulls(given);
      return given;
    });
  }

 private:
  const TensorFile& file_;
  Weights weights_;
};

template <class T>
void require(const Json& settings, const char* key, const T& expected) {
  if (settings.value(key, expected) != expected) {
    fail("its {} is {}, but only {} is supported", key, dump_json(settings.at(key)),
         dump_json(Json(expected)));
  }
}

void read_preprocessing(const Json& settings, Architecture& architecture) {
  require(settings, "do_normalize", true);
  require(settings, "image_mean", kImageNetMean);
  require(settings, "image_std", kImageNetDeviation);
  architecture.long_side = settings.value("max_size", architecture.long_side);
  const Json size = settings.value("size", Json(architecture.short_side));
  if (size.is_number()) {
    architecture.short_side = size;
  } else if (size.contains("shortest_edge")) {
    architecture.short_side = size.at("shortest_edge");
    architecture.long_side = size.value("longest_edge", architecture.long_side);
  } else {
    fail("its size is {}, but only shortest_edge and longest_edge are supported", dump_json(size));
  }
}

Layout detr_layout(const StateDict& state, const std::string& name, const ImportOptions& options) {
  const Json config = state.settings("config");
  const Json args = state.settings("args");
  require(config, "model_type", std::string("detr"));
  require(config, "activation_function", std::string("relu"));
  Layout layout{Architecture::preset("detr", state.backbone()), 0,
                state.outputs_of("class_labels_classifier") - 1};
  Architecture& a = layout.architecture;
  a.channels = state.outputs_of("input_projection");
  a.queries = state.outputs_of("query_position_embeddings");
  a.feedforward = state.outputs_of("decoder.layers.0.fc1");
  a.encoder_layers = state.count("encoder.layers.", ".fc1");
  a.decoder_layers = state.count("decoder.layers.", ".fc1");
  a.heads = config.value("decoder_attention_heads", args.value("nheads", a.heads));
  a.dropout = config.value("dropout", args.value("dropout", a.dropout));
  if (a.encoder_layers > 0) require(config, "encoder_attention_heads", a.heads);
  a.norm_between_layers = config.value("auxiliary_loss", false);
  require(args, "pre_norm", false);
  const bool by_name = lower(name).find("dc5") != std::string::npos;
  const bool by_stride =
      config.value("backbone_config", Json::object()).value("output_stride", 32) == 16;
  a.dilated = options.dilated.value_or(by_stride ||
                                       config.value("dilation", args.value("dilation", by_name)));
  read_preprocessing(state.settings("preprocessor_config"), a);

  const Json labels = config.value("id2label", Json::object());
  for (int id = 0; id < layout.ids; ++id) {
    if (labels.contains(std::to_string(id))) layout.classes[id] = labels.at(std::to_string(id));
  }
  const bool released_by_nemo = a.queries == 32 && layout.ids == 6;
  if (layout.classes.empty() && (args.contains("num_cl") || released_by_nemo)) {
    layout.classes = nemo_classes(layout.ids);
  }
  return layout;
}

Layout torchvision_layout(const StateDict& state) {
  Layout layout;
  Architecture& a = layout.architecture;
  if (state.has("roi_heads.box_predictor.cls_score")) {
    layout = {Architecture::preset("faster-rcnn", state.backbone()), 1,
              state.outputs_of("roi_heads.box_predictor.cls_score") - 1};
  } else {
    const int anchors = state.outputs_of("head.regression_head.bbox_reg") == 4 ? 1 : 9;
    layout = {Architecture::preset(anchors == 1 ? "light" : "standard", state.backbone()), 0,
              state.outputs_of("head.classification_head.cls_logits") / anchors};
    a.first_level = 6 - state.count("backbone.fpn.inner_blocks.", ".0");
    for (a.last_level = 5;
         state.has(fmt::format("backbone.fpn.extra_blocks.p{}", a.last_level + 1));)
      ++a.last_level;
    a.class_convs = state.count("head.classification_head.conv.", ".0");
    a.box_convs = state.count("head.regression_head.conv.", ".0");
  }
  a.channels = state.outputs_of("backbone.fpn.inner_blocks.0.0");
  if (layout.first_id + layout.ids == kCocoIds) a.batch_norm_eps = 0;  // as its COCO weights need
  return layout;
}

Layout layout_of(const StateDict& state, const std::string& name, const ImportOptions& options) {
  if (state.has("class_labels_classifier")) return detr_layout(state, name, options);
  if (state.has("backbone.fpn.inner_blocks.0.0")) return torchvision_layout(state);
  fail("not a firesight model, nor the weights of a DETR, a Faster R-CNN or a RetinaNet");
}

Model import_model(const TensorFile& file, const std::string& name, const ImportOptions& options) {
  const StateDict state(file);
  auto [architecture, first_id, ids, classes] = layout_of(state, name, options);
  if (!options.classes.empty()) classes = options.classes;
  if (classes.empty() && first_id + ids == kCocoIds) classes = coco_classes();
  for (const auto& [id, class_name] : classes)
    check_range("a class id", static_cast<double>(id), first_id, first_id + ids - 1);
  std::vector<std::string> names;
  std::vector<int64_t> category_ids;
  for (int64_t id = first_id; id < first_id + ids; ++id) {
    const std::string unnamed = classes.empty() ? fmt::format("class {}", id) : "N/A";
    names.push_back(classes.contains(id) ? classes.at(id) : unnamed);
    category_ids.push_back(id);
  }
  return ModelAccess::assemble(architecture, names, category_ids, state.weights());
}

}  // namespace

Model Model::from_state_dict(const TensorFile& state, const std::string& name,
                             const ImportOptions& options) {
  const std::string file_name = std::filesystem::path(name).filename().string();
  Model model = naming(name, [&] {
    return with_json_errors([&] { return import_model(state, file_name, options); });
  });
  model.provenance[kImportedKey] = file_name;
  return model;
}

}  // namespace firesight
