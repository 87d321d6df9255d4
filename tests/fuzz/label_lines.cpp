// Each input is read as a YOLO label file and as a CSV table.
#include <cmath>

#include "firesight/data/dataset.hpp"
#include "fuzz.hpp"

using namespace firesight;
using namespace std::string_view_literals;

namespace {

void check(const Dataset& data) {
  for (const LabelledImage& image : data.images) {
    for (const Annotation& each : image.annotations) {
      const auto [x, y, width, height] = each.box;
      require(width >= 0 && height >= 0 && std::isfinite(x + y + width + height + each.area),
              "a box is finite and in order");
      require(each.label >= 0 && each.label < std::ssize(data.class_names), "a label has a name");
    }
  }
}

}  // namespace

void fuzz(std::string_view input) {
  // The header of a BMP file of 64 x 48 pixels.
  static const auto folder =
      stage("yolo/a.bmp", "BM\0\0\0\0\0\0\0\0\0\0\0\0\x0C\0\0\0\x40\0\x30\0"sv).parent_path();
  stage("yolo/a.txt", input);
  refusable([&] { check(load_dataset(folder)); });
  refusable([&] { check(load_dataset(stage("boxes.csv", input), folder)); });
}
