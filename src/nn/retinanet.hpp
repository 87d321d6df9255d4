/// RetinaNet (Lin et al., "Focal Loss for Dense Object Detection", 2017), in both forms.
#pragma once

#include "nn/anchors.hpp"
#include "nn/network.hpp"
#include "nn/pyramid.hpp"
#include "nn/resnet.hpp"
#include "nn/tower.hpp"

namespace firesight {

class RetinaNet final : public Network {
 public:
  RetinaNet(const Architecture& architecture, int64_t classes, Layers layers);

  [[nodiscard]] NamedTensors losses(std::span<const Example> batch,
                                    at::ScalarType type) const override;
  [[nodiscard]] Detections predict(const ImageView& image, float threshold) const override;
  [[nodiscard]] NamedTensors outputs(const ImageView& image) const override;

 private:
  struct Features {
    std::vector<Activation> levels;
    std::vector<AnchorGrid> grids;
  };
  [[nodiscard]] Features features(std::span<const ImageView> images,
                                  at::ScalarType type = at::kFloat) const;

  Architecture architecture_;
  bool standard_;
  int64_t classes_;
  BoxCoder coder_;
  ResNet backbone_;
  Pyramid pyramid_;
  Tower class_tower_, box_tower_;
};

}  // namespace firesight
