/// Each network at its smallest, and DLPack tensors without LibTorch's large headers.
#pragma once

#include <ATen/dlpack.h>

#include "firesight/model.hpp"

namespace tiny {

inline constexpr firesight::Size kSize{96, 64};

inline firesight::Architecture architecture(const std::string& form) {
  firesight::Architecture small = firesight::Architecture::preset(form, "resnet18");
  small.channels = small.feedforward = 8;
  small.short_side = kSize.height;
  small.long_side = kSize.width;
  small.proposals = small.queries = 4;
  small.encoder_layers = small.decoder_layers = 1;
  small.heads = 2;
  return small;
}

/// With random weights, which are drawn once for all tests.
inline const firesight::Model& model(const std::string& form) {
  static std::map<std::string, firesight::Model> models;
  return models.try_emplace(form, architecture(form), std::vector<std::string>{"smoke", "flame"})
      .first->second;
}

/// Bytes or floats in row-major order. `released` counts the calls of its deleter.
template <class Number>
struct Tensor {
  std::vector<Number> values;
  std::vector<int64_t> shape;
  int released = 0;
  DLManagedTensor managed{};

  DLManagedTensor* lend() {
    const uint8_t code = std::is_floating_point_v<Number> ? kDLFloat : kDLUInt;
    managed = {{values.data(),
                {kDLCPU, 0},
                static_cast<int32_t>(shape.size()),
                {code, 8 * sizeof(Number), 1},
                shape.data(),
                nullptr,
                0},
               this,
               [](DLManagedTensor* self) { ++static_cast<Tensor*>(self->manager_ctx)->released; }};
    return &managed;
  }
};

/// The values of a tensor with one dimension, which is then released.
template <class Number>
std::vector<Number> take(DLManagedTensor* tensor) {
  const auto* first = static_cast<const Number*>(tensor->dl_tensor.data);
  std::vector<Number> values(first, first + tensor->dl_tensor.shape[0]);
  tensor->deleter(tensor);
  return values;
}

}  // namespace tiny
