/// ResNet (He et al., 2016) without its classifier, laid out and named as in torchvision.
#pragma once

#include <string>
#include <vector>

#include "nn/layers/layers.hpp"

namespace firesight {

inline constexpr int kStemPadding = 3;
inline const std::string kBackbonePrefix = "backbone.body.";

class ResNet {
 public:
  /// `name` is "resnet18", "resnet50" or "resnet101".
  ResNet(Layers& layers, const std::string& name, bool dilated = false);

  /// Adds the layers that read an input's change. Their result joins the first stage's, so that
  /// stage can stay frozen, and a single image does not pay for them.
  void add_change_layers(Layers& layers);

  /// The outputs of the stages from `first`, at strides 4, 8, 16 and 32; if dilated, the last
  /// at 16.
  std::vector<Activation> operator()(const Input& input, int first = 1) const;
  [[nodiscard]] const std::vector<int64_t>& channels() const { return channels_; }

 private:
  struct Block {
    std::vector<const Conv*> convs;
    const Conv* shortcut = nullptr;
  };

  [[nodiscard]] Activation with_change(const Activation& x, const Input& input) const;

  const Conv* stem_;
  std::vector<const Conv*> change_;
  std::vector<std::vector<Block>> stages_;
  std::vector<int64_t> channels_;
};

}  // namespace firesight
