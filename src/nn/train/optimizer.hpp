/// A network in training: AdamW with clipped gradients, and a running average of the weights. The
/// average is what is validated and kept.
#pragma once

#include "firesight/train.hpp"
#include "nn/layers/network.hpp"

namespace firesight {

class Optimizer {
 public:
  /// The options must be resolved, and outlive the optimizer.
  Optimizer(const Model& start, const TrainOptions& options, int64_t steps);

  /// Gives every process of a team the state and the step of rank 0.
  int64_t join_team(int64_t step);

  /// One update on this process's share of a batch; `step` counts from 0. Gives the loss, or NaN
  /// without changing a weight when the loss or a gradient is not finite.
  double learn(std::span<const Example> batch, int64_t step);

  /// The averaged weights, as a copy, moved a share `keep` of the way back to the starting ones.
  [[nodiscard]] Model model(double keep) const;
  /// A model file that also holds the raw weights and the optimiser's moments.
  [[nodiscard]] TensorFile checkpoint(const Model& averaged) const;
  void restore(const TensorFile& checkpoint);

 private:
  struct Parameter {
    std::string name;
    at::Tensor value, average, mean, variance;
    double rate, decay;
  };

  [[nodiscard]] Batch to_batch(std::span<const Example> examples, int64_t step) const;
  /// Sums tensors of one type and device over the team, in place and in one message.
  void sum(const std::vector<at::Tensor>& tensors) const;
  [[nodiscard]] double total(int64_t count) const;
  void update(int64_t step, double gradient_norm);

  const TrainOptions& options_;
  Model start_;
  int64_t steps_;
  std::unique_ptr<Network> network_;
  at::ScalarType type_;
  std::vector<Parameter> parameters_;
};

}  // namespace firesight
