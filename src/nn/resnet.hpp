/// ResNet (He et al., 2016) without its classifier, laid out and named as in torchvision.
#pragma once

#include <string>
#include <vector>

#include "nn/layers.hpp"

namespace firesight {

inline constexpr int kStemPadding = 3;
inline const std::string kBackbonePrefix = "backbone.body.";

class ResNet {
 public:
  /// `name` is "resnet18", "resnet50" or "resnet101".
  ResNet(Layers& layers, const std::string& name, bool dilated = false);

  /// The outputs of the stages from `first`, at strides 4, 8, 16 and 32; if dilated, the last
  /// at 16.
  std::vector<Activation> operator()(const Activation& input, int first = 1) const;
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

}  // namespace firesight
