/// ResNet (He et al., 2016) without its classifier, laid out and named as in torchvision.
#pragma once

#include <string>
#include <vector>

#include "nn/conv.hpp"

namespace firesight {

inline constexpr int kStemPadding = 3;
inline const std::string kBackbonePrefix = "backbone.body.";

class ResNet {
 public:
  /// `name` is "resnet18" or "resnet50".
  ResNet(Layers& layers, const std::string& name);

  /// The four stages' outputs, at strides 4, 8, 16 and 32.
  std::vector<Activation> operator()(const Activation& input) const;
  [[nodiscard]] const std::vector<int64_t>& channels() const { return channels_; }

 private:
  struct Block {
    std::vector<const Conv*> convs;
    const Conv* shortcut = nullptr;
  };

  const Conv* stem_;
  std::vector<std::vector<Block>> stages_;
  std::vector<int64_t> channels_;
};

/// Our name for a tensor of an ImageNet ResNet from timm, torchvision or transformers.
std::string backbone_name(std::string foreign);

}  // namespace firesight
