#include <cmath>

#include "core/fail.hpp"
#include "firesight/model.hpp"

namespace firesight {

Architecture Architecture::preset(const std::string& form, const std::string& backbone) {
  Architecture result{.form = form, .backbone = backbone};
  if (form == "standard") {
    result.channels = 256;
    result.first_level = 3;
    result.last_level = 7;
    result.class_convs = result.box_convs = 4;
    result.nms_iou = 0.5F;
    result.short_side = 800;
    result.long_side = 1333;
    result.enlarge = true;
  }
  result.check();
  return result;
}

Size Architecture::input_size(Size image) const {
  const auto [shorter, longer] = std::minmax(image.width, image.height);
  const double scale = std::min(1.0 * short_side / shorter, 1.0 * long_side / longer);
  if (scale >= 1 && !enlarge) return image;
  // Rounded down as torchvision does, but not past a whole number that division only just missed.
  const auto scaled = [&](int side) { return std::max(1, static_cast<int>(side * scale + 1e-6)); };
  return {scaled(image.width), scaled(image.height)};
}

void Architecture::check() const {
  if (form != "light" && form != "standard") {
    fail<UsageError>("form must be light or standard, not \"{}\"", form);
  }
  if (backbone != "resnet18" && backbone != "resnet50") {
    fail<UsageError>("backbone must be resnet18 or resnet50, not \"{}\"", backbone);
  }
  check_range("channels", channels, 8, 1024);
  check_range("first_level", first_level, 2, 3);
  check_range("last_level", last_level, 5, 7);
  check_range("class_convs", class_convs, 0, 8);
  check_range("box_convs", box_convs, 0, 8);
  check_range("batch_norm_eps", batch_norm_eps, 0, 1);
  check_range("nms_iou", nms_iou, 0, 1);
  check_range("short_side", short_side, 32, 4096);
  check_range("long_side", long_side, 32, 4096);
}

}  // namespace firesight
