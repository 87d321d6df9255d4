#include "nn/learner.hpp"

#include <numbers>

#include "core/fail.hpp"
#include "nn/device.hpp"
#include "nn/model_access.hpp"
#include "nn/onednn.hpp"

namespace firesight {
namespace {

constexpr double kMaxGradientNorm = 10;

at::ScalarType choose_type(const std::string& precision, at::Device device) {
  if (precision == "auto") {
    return device.is_cpu() && onednn::has_bf16() ? at::kBFloat16 : at::kFloat;
  }
  if (precision != "bf16" && precision != "fp32") {
    fail<UsageError>("precision must be auto, bf16 or fp32, not \"{}\"", precision);
  }
  return precision == "bf16" ? at::kBFloat16 : at::kFloat;
}

/// The learning rate as a share of its peak: a linear warm-up, then a cosine down to 2%.
double schedule(double step, double steps) {
  const double warm_up = std::clamp(steps / 10, 1.0, 200.0);
  return std::min(1.0, (step + 1) / warm_up) *
         (0.02 + 0.49 * (1 + std::cos(std::numbers::pi * step / steps)));
}

}  // namespace

Learner::Learner(const Model& start, const TrainOptions& options, int64_t steps)
    : start_(start), steps_(steps) {
  const at::Device device = choose_device(options.device);
  type_ = choose_type(options.precision, device);
  Weights weights = uncalibrated(ModelAccess::weights(start));
  for (auto& [name, tensor] : weights) {
    tensor = tensor.to(device).clone(tensor.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                                       : at::MemoryFormat::Contiguous);
  }
  network_ = make_network(start.architecture(), std::ssize(start.class_names()), weights);

  const bool pretrained = options.start || !options.backbone_weights.empty();
  for (const Conv& conv : network_->layers().convs()) {
    if (pretrained && conv.spec.stage <= options.frozen_stages) continue;
    const bool slow = pretrained && conv.spec.stage < kHeadStage;
    const double rate = options.learning_rate * (slow ? options.backbone_rate : 1);
    const auto add = [&](const std::string& name, double decay) {
      const at::Tensor& value = weights.at(name);
      parameters_.push_back(
          {name, value, value.clone(), at::zeros_like(value), at::zeros_like(value), rate, decay});
      value.set_requires_grad(true);
    };
    add(conv.name + ".weight", options.weight_decay);
    add((conv.spec.norm.empty() ? conv.name : conv.spec.norm) + ".bias", 0);
  }
}

double Learner::learn(std::span<const Example> batch, int64_t step) {
  const c10::AutoGradMode gradients(true);
  std::vector<at::Tensor> terms;
  for (const auto& [name, term] : network_->losses(batch, type_)) terms.push_back(term);
  const at::Tensor loss = at::stack(terms).sum();
  for (const Parameter& parameter : parameters_) parameter.value.mutable_grad().reset();
  loss.backward();

  const c10::NoGradGuard no_grad;
  std::vector<at::Tensor> norms;
  norms.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) norms.push_back(parameter.value.grad().norm());
  const auto norm = at::stack(norms).norm().item<double>();
  const auto value = loss.item<double>();
  if (!std::isfinite(value + norm)) return std::nan("");
  update(step, norm);
  return value;
}

void Learner::update(int64_t step, double gradient_norm) {
  const auto done = static_cast<double>(step);
  const auto steps = static_cast<double>(steps_);
  const auto scalar = [&](double value) {
    return at::full({}, value, at::TensorOptions(network_->device()).dtype(at::kFloat));
  };
  const at::Tensor count = scalar(done + 1);
  std::optional<at::Tensor> divisor;
  if (gradient_norm > kMaxGradientNorm) divisor = scalar(gradient_norm / kMaxGradientNorm);
  // The average spans about the last eighth of the steps so far.
  const double share = 8 / (done + 8);
  for (const Parameter& p : parameters_) {
    at::_fused_adamw_({p.value}, {p.value.grad()}, {p.mean}, {p.variance}, {}, {count},
                      p.rate * schedule(done, steps), 0.9, 0.999, p.decay, 1e-8, /*amsgrad=*/false,
                      /*maximize=*/false, divisor);
    p.average.lerp_(p.value, share);
  }
}

Model Learner::model() const {
  Weights weights = uncalibrated(ModelAccess::weights(start_));
  for (const Parameter& parameter : parameters_) {
    weights[parameter.name] = parameter.average.cpu().clone(at::MemoryFormat::Contiguous);
  }
  Model model = start_;
  ModelAccess::set_weights(model, std::move(weights));
  return model;
}

TensorFile Learner::checkpoint(const Model& averaged) const {
  TensorFile file = ModelAccess::to_file(averaged, Storage::kExact);
  for (const Parameter& parameter : parameters_) {
    store_tensor(file, "training.value." + parameter.name, parameter.value);
    store_tensor(file, "training.mean." + parameter.name, parameter.mean);
    store_tensor(file, "training.variance." + parameter.name, parameter.variance);
  }
  return file;
}

void Learner::restore(const TensorFile& checkpoint) {
  const c10::NoGradGuard no_grad;
  for (const Parameter& parameter : parameters_) {
    const auto read = [&](const std::string& prefix, const at::Tensor& target) {
      const at::Tensor stored = read_tensor(checkpoint, prefix + parameter.name);
      if (stored.sizes() != target.sizes()) {
        fail("the tensor {}{} has the wrong shape", prefix, parameter.name);
      }
      target.copy_(stored);
    };
    read("", parameter.average);
    read("training.value.", parameter.value);
    read("training.mean.", parameter.mean);
    read("training.variance.", parameter.variance);
  }
}

}  // namespace firesight
