#include "firesight/architecture.hpp"

#include <doctest/doctest.h>

#include <array>

#include "firesight/base/error.hpp"

using namespace firesight;

TEST_CASE("a preset names its network and its backbone") {
  for (const auto& [name, network, backbone] : {std::array{"light", "retinanet", "resnet18"},
                                                {"standard", "retinanet", "resnet18"},
                                                {"faster-rcnn", "faster-rcnn", "resnet50"},
                                                {"detr-smoke", "detr", "resnet50"}}) {
    CHECK(Architecture::preset(name).network() == network);
    CHECK(Architecture::preset(name).backbone == backbone);
  }
  CHECK(Architecture::preset("detr-smoke").queries == 10);
  CHECK(Architecture::preset("detr-density").queries == 20);
  CHECK(Architecture::preset("detr", "resnet101").backbone == "resnet101");
  CHECK_THROWS_WITH_AS(Architecture::preset("yolo"), doctest::Contains("yolo"), UsageError);
}

TEST_CASE("input sizes") {
  const Architecture light;
  CHECK(light.input_size({640, 480}) == Size{640, 480});
  CHECK(light.input_size({3072, 2048}) == Size{768, 512});
  CHECK(light.input_size({1, 5000}) == Size{1, 768});
  const Architecture standard = Architecture::preset("standard", "resnet50");
  CHECK(standard.input_size({640, 480}) == Size{1066, 800});
  CHECK(standard.input_size({1920, 1080}) == Size{1333, 749});
  CHECK(Architecture::preset("detr").input_size({1920, 1080}) == Size{1333, 750});
}

TEST_CASE("a layout that cannot be built is refused") {
  CHECK_NOTHROW(Architecture{}.check());
  for (const Architecture& wrong : {Architecture{.channels = 4}, Architecture{.dilated = true},
                                    Architecture{.form = "detr", .heads = 7},
                                    Architecture{.form = "standard", .reference = true}}) {
    CHECK_THROWS_AS(wrong.check(), UsageError);
  }
}
