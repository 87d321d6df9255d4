/// Faster R-CNN (Ren et al., 2015) with a feature pyramid, laid out and named as in torchvision. A
/// first stage proposes regions; a second names each and fits its box. Its logit 0 is background.
#pragma once

#include "nn/layers/anchors.hpp"
#include "nn/layers/fpn.hpp"
#include "nn/layers/network.hpp"
#include "nn/layers/resnet.hpp"

namespace firesight {

class FasterRcnn final : public Network {
 public:
  FasterRcnn(const Architecture& architecture, int64_t classes, Layers layers);

  [[nodiscard]] NamedTensors losses(const Batch& batch) const override;
  /// The pyramid's five levels, then the objectness of each, then the deltas of each.
  [[nodiscard]] Activations trunk(const Input& input) const override;
  [[nodiscard]] Detections boxes(const Activations& trunk, Size image,
                                 float threshold) const override;
  [[nodiscard]] NamedTensors outputs(const Input& input, Size image) const override;

 private:
  struct Verdicts {
    at::Tensor logits;  ///< R x (1 + classes).
    at::Tensor deltas;  ///< R x (1 + classes) x 4.
  };

  [[nodiscard]] Verdicts judge(const Activations& trunk, const at::Tensor& regions,
                               const at::Tensor& images, at::ScalarType type) const;
  [[nodiscard]] NamedTensors region_losses(const Activations& trunk, const Batch& batch) const;

  ResNet backbone_;
  Fpn pyramid_;
  const Conv *shared_, *objectness_, *anchor_deltas_;
  const Conv *fc6_, *fc7_, *class_scores_, *region_deltas_;
};

}  // namespace firesight
