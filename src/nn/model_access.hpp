/// The side of Model that has LibTorch's types.
#pragma once

#include "firesight/model.hpp"
#include "nn/network.hpp"

namespace firesight {

struct ModelAccess {
  static const Weights& weights(const Model& model) { return *model.weights_; }
  /// Throws Error unless these are all the tensors that the architecture needs; drops the others.
  static void set_weights(Model& model, Weights weights);
  /// A network over the model's own tensors, or over copies on another device.
  static std::unique_ptr<Network> network(const Model& model, at::Device device = at::kCPU);

  static TensorFile to_file(const Model& model, Storage storage);
  static Model from_file(const TensorFile& file);
};

/// The same weights without the ranges of a calibration.
Weights uncalibrated(Weights weights);

}  // namespace firesight
