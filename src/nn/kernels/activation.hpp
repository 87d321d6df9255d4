/// What flows between layers, and the steps on it that have no weights. Each works alike on floats
/// and on 8-bit values, so a network is written once for training and for every precision.
#pragma once

#include "nn/kernels/torch.hpp"

namespace firesight {

struct Activation {
  at::Tensor values;  ///< N x C x H x W, channels last; or rows of C, for linear layers.
  /// Where `values` is uint8, it stands for (values - zero_point) * scale.
  double scale = 1;
  int64_t zero_point = 0;

  [[nodiscard]] bool quantised() const { return values.scalar_type() == at::kByte; }
  [[nodiscard]] int64_t height() const { return values.size(2); }
  [[nodiscard]] int64_t width() const { return values.size(3); }
  [[nodiscard]] at::Tensor floats() const;
  /// Other values on the same scale.
  [[nodiscard]] Activation with(at::Tensor other) const {
    return {std::move(other), scale, zero_point};
  }
};

/// What a network is given.
struct Input {
  Activation image;
  Activation change{};  ///< Since an earlier frame, at half the size. May have no values.
  at::Tensor paired{};  ///< N x 1 x 1 x 1: which images have a change. Undefined: all of them.
};

Activation relu(const Activation& x);

/// 3 x 3 with stride 2 and padding 1.
Activation max_pool(const Activation& x);

/// Every second row and column.
Activation subsample(const Activation& x);

/// A head's map as N x anchors x `numbers`, in fp32.
at::Tensor per_anchor(const Activation& x, int64_t numbers);

/// By nearest neighbour, to the height and width of `like`.
Activation upsample(const Activation& x, const Activation& like);

/// Throws Error for a score that is not a number, which must not pass for "nothing found".
void check_score(float score);

}  // namespace firesight
