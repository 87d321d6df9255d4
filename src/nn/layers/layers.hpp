/// A network's layers, made from named weights.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "nn/kernels/conv.hpp"
#include "nn/kernels/weights.hpp"

namespace firesight {

/// A tensor that training may change.
struct Trainable {
  std::string name;
  int stage = kHeadStage;
  bool decays = false;      ///< Whether weight decay applies.
  bool batch_norm = false;  ///< It is a batch norm's offset, which serves as a bias.
};

class Layers {
 public:
  /// Without a generator, a tensor that `weights` lacks is an Error; with one, it is drawn.
  Layers(Weights weights, double norm_eps, std::optional<at::Generator> generator = {})
      : given_(std::move(weights)), norm_eps_(norm_eps), generator_(std::move(generator)) {}

  /// The layer stays where it is for the life of this object.
  const Conv* add(const std::string& name, ConvSpec spec);
  /// Takes `in`, `out` and what follows `relu` from the spec.
  const Conv* add_linear(const std::string& name, ConvSpec spec);
  /// Weights that belong to no Conv, such as a layer norm's.
  at::Tensor add_tensor(const std::string& name, at::IntArrayRef shape, double mean,
                        double deviation = 0);

  std::deque<Conv>& convs() { return convs_; }
  [[nodiscard]] const std::deque<Conv>& convs() const { return convs_; }
  [[nodiscard]] const std::vector<Trainable>& trainables() const { return trainables_; }
  /// The tensors that the layers use: not copies.
  [[nodiscard]] const Weights& weights() const { return used_; }

 private:
  at::Tensor tensor(const std::string& name, at::IntArrayRef shape, double mean,
                    double deviation = 0);

  Weights given_, used_;
  double norm_eps_;
  std::optional<at::Generator> generator_;
  std::deque<Conv> convs_;
  std::vector<Trainable> trainables_;
};

}  // namespace firesight
