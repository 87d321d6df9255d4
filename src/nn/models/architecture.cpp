#include "firesight/architecture.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "nn/models/model_json.hpp"

namespace firesight {
namespace {

/// The original DETR's rounding, which transformers keeps.
Size detr_size(Size image, int short_side, int long_side) {
  const auto [shorter, longer] = std::minmax(image.width, image.height);
  const bool capped = 1.0 * longer / shorter * short_side > long_side;
  const double exact = capped ? 1.0 * long_side * shorter / longer : short_side;
  const int across = std::max(1, static_cast<int>(std::nearbyint(exact)));
  if (across == shorter && longer <= 2 * long_side) return image;
  const auto along = static_cast<int>(exact * longer / shorter);
  return image.width < image.height ? Size{across, along} : Size{along, across};
}

/// Calls `visit(name, field)` for the fields that the form uses.
template <class AnyArchitecture, class Visit>
void each_field(AnyArchitecture& a, const Visit& visit) {
  visit("form", a.form);
  visit("backbone", a.backbone);
  visit("channels", a.channels);
  visit("batch_norm_eps", a.batch_norm_eps);
  visit("nms_iou", a.nms_iou);
  visit("short_side", a.short_side);
  visit("long_side", a.long_side);
  visit("enlarge", a.enlarge);
  if (a.form == "detr") {
    visit("dilated", a.dilated);
    visit("queries", a.queries);
    visit("encoder_layers", a.encoder_layers);
    visit("decoder_layers", a.decoder_layers);
    visit("heads", a.heads);
    visit("feedforward", a.feedforward);
    visit("dropout", a.dropout);
    visit("auxiliary_losses", a.auxiliary_losses);
    visit("norm_between_layers", a.norm_between_layers);
  } else if (a.form == "faster-rcnn") {
    visit("proposals", a.proposals);
  } else {
    visit("first_level", a.first_level);
    visit("last_level", a.last_level);
    visit("class_convs", a.class_convs);
    visit("box_convs", a.box_convs);
  }
}

}  // namespace

Architecture Architecture::preset(const std::string& name, const std::string& backbone) {
  Architecture result{.form = name};
  if (name == "detr-smoke" || name == "detr-density") {
    result.form = "detr";
    result.queries = name == "detr-smoke" ? 10 : 20;
  }
  if (result.network() != "retinanet") result.backbone = "resnet50";
  if (!backbone.empty()) result.backbone = backbone;
  if (name != "light") {
    result.channels = 256;
    result.nms_iou = result.form == "detr" ? 1 : 0.5F;
    result.short_side = 800;
    result.long_side = 1333;
    result.enlarge = true;
  }
  if (name == "standard") {
    result.first_level = 3;
    result.last_level = 7;
    result.class_convs = result.box_convs = 4;
  }
  result.check();
  return result;
}

std::string Architecture::network() const {
  return form == "light" || form == "standard" ? "retinanet" : form;
}

Size Architecture::input_size(Size image) const {
  const auto [shorter, longer] = std::minmax(image.width, image.height);
  const double scale = std::min(1.0 * short_side / shorter, 1.0 * long_side / longer);
  if (scale >= 1 && !enlarge) return image;
  if (form == "detr") return detr_size(image, short_side, long_side);
  // Rounded down as torchvision does, but not past a whole number that division only just missed.
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(side * scale + 1e-6)); };
  return {scaled(image.width), scaled(image.height)};
}

void Architecture::check() const {
  if (form != "light" && form != "standard" && form != "faster-rcnn" && form != "detr") {
    fail<UsageError>("form must be light, standard, faster-rcnn or detr, not \"{}\"", form);
  }
  if (backbone != "resnet18" && backbone != "resnet50" && backbone != "resnet101") {
    fail<UsageError>("backbone must be resnet18, resnet50 or resnet101, not \"{}\"", backbone);
  }
  if (dilated && (form != "detr" || backbone == "resnet18")) {
    fail<UsageError>("only DETR with resnet50 or resnet101 can be dilated");
  }
  if (reference && form != "light") fail<UsageError>("only the light form takes an earlier frame");
  if (voting && network() != "retinanet") fail<UsageError>("only RetinaNet's boxes can vote");
  check_range("channels", channels, 8, 1024);
  check_range("first_level", first_level, 2, 3);
  check_range("last_level", last_level, 5, 7);
  check_range("class_convs", class_convs, 0, 8);
  check_range("box_convs", box_convs, 0, 8);
  check_range("batch_norm_eps", batch_norm_eps, 0, 1);
  check_range("nms_iou", nms_iou, 0, 1);
  check_range("short_side", short_side, 32, 4096);
  check_range("long_side", long_side, 32, 4096);
  check_range("proposals", proposals, 1, 5000);
  check_range("queries", queries, 1, 2000);
  check_range("encoder_layers", encoder_layers, 0, 48);
  check_range("decoder_layers", decoder_layers, 1, 48);
  check_range("heads", heads, 1, 64);
  check_range("feedforward", feedforward, 8, 16384);
  check_range("dropout", dropout, 0, 0.9);
  if (form == "detr" && (channels % 4 != 0 || channels % heads != 0)) {
    fail<UsageError>("DETR's {} channels must be a multiple of 4 and of its {} heads", channels,
                     heads);
  }
}

void to_json(Json& json, const Architecture& architecture) {
  each_field(architecture, [&](const char* name, const auto& field) { json[name] = field; });
  if (architecture.reference) json["reference"] = true;
  if (architecture.voting) json["voting"] = true;
}

void from_json(const Json& json, Architecture& architecture) {
  each_field(architecture, [&](const char* name, auto& field) { json.at(name).get_to(field); });
  architecture.reference = json.value("reference", false);
  architecture.voting = json.value("voting", false);
}

}  // namespace firesight
