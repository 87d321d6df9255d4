/// A dense head: the same convolutions on every level of a pyramid.
#pragma once

#include <string>
#include <vector>

#include "nn/layers/layers.hpp"

namespace firesight {

/// 3 x 3 convolutions that end in a few numbers for each anchor.
class DenseHead {
 public:
  /// `name` is the head's, and `last` its final layer's.
  DenseHead(Layers& layers, const std::string& name, const std::string& last, int depth,
            const ConvSpec& last_spec, int64_t numbers);

  /// N x anchors x numbers, as fp32.
  at::Tensor operator()(Activation x) const;
  at::Tensor operator()(const std::vector<Activation>& levels) const;
  /// The rows `anchors` of the first image's output, on the CPU. Where they are few, only windows
  /// around them are computed, with the same result if `last_spec` is `on_windows`.
  [[nodiscard]] at::Tensor at(const Activation& x, const std::vector<int64_t>& anchors) const;

 private:
  std::vector<const Conv*> convs_;
  int64_t numbers_;
};

}  // namespace firesight
