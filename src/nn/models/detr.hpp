/// DETR (Carion et al., "End-to-End Object Detection with Transformers", 2020). Each query gives
/// one box, and a softmax over the classes whose last logit means "no object".
#pragma once

#include "nn/layers/network.hpp"
#include "nn/layers/resnet.hpp"
#include "nn/layers/transformer.hpp"

namespace firesight {

class Detr final : public Network {
 public:
  Detr(const Architecture& architecture, const std::vector<std::string>& class_names,
       Layers layers);

  [[nodiscard]] NamedTensors losses(const Batch& batch) const override;
  /// Logits, and boxes as centre and size in shares of the image.
  [[nodiscard]] Activations trunk(const Input& input) const override;
  [[nodiscard]] Detections boxes(const Activations& trunk, Size image,
                                 float threshold) const override;
  [[nodiscard]] NamedTensors outputs(const Input& input, Size image) const override;

  /// "logits" and "boxes" as in `outputs`, "decoder" (queries x rows x columns) and, with encoder
  /// layers, "encoder" (rows x columns x rows x columns).
  [[nodiscard]] NamedTensors attention(const ImageView& image) const;
  /// Each query's box and best class, in the queries' order.
  [[nodiscard]] Detections by_query(const at::Tensor& logits, const at::Tensor& boxes,
                                    Size image) const;

 private:
  [[nodiscard]] Activation features(const Input& input) const;
  /// Logits and boxes of the last decoder layer, or of each, with the layer as first dimension.
  /// `used` is the part of the map that each image covers; empty means all of it.
  [[nodiscard]] std::pair<at::Tensor, at::Tensor> decode(const Activation& map,
                                                         const std::vector<Size>& used,
                                                         const Pass& pass, bool every_layer) const;

  std::vector<int64_t> reported_;  ///< The logits of classes that are no placeholders.
  ResNet backbone_;
  const Conv* projection_;
  Transformer transformer_;
  const Conv* classifier_;
  std::vector<const Conv*> box_head_;
};

}  // namespace firesight
