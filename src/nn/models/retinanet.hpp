/// RetinaNet (Lin et al., "Focal Loss for Dense Object Detection", 2017), in both forms.
#pragma once

#include "nn/layers/anchors.hpp"
#include "nn/layers/dense_head.hpp"
#include "nn/layers/fpn.hpp"
#include "nn/layers/network.hpp"
#include "nn/layers/resnet.hpp"

namespace firesight {

class RetinaNet final : public Network {
 public:
  RetinaNet(const Architecture& architecture, int64_t classes, Layers layers);

  [[nodiscard]] NamedTensors losses(const Batch& batch) const override;
  /// The pyramid's levels, and then the logits of each.
  [[nodiscard]] Activations trunk(const Input& input) const override;
  [[nodiscard]] Detections boxes(const Activations& trunk, Size image,
                                 float threshold) const override;
  [[nodiscard]] NamedTensors outputs(const Input& input, Size image) const override;

 private:
  [[nodiscard]] std::vector<AnchorGrid> grids(const Activations& levels, Size canvas) const;

  bool standard_;
  int64_t classes_;
  BoxCoder coder_;
  ResNet backbone_;
  Fpn pyramid_;
  DenseHead class_tower_, box_tower_;
};

}  // namespace firesight
