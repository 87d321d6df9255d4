#include "nn/train/optimizer.hpp"

#include <ATen/DLConvertor.h>

#include <numbers>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "nn/kernels/device.hpp"
#include "nn/models/model_access.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace {

at::ScalarType choose_type(const std::string& precision, at::Device device) {
  if (precision == "auto") {
    return has_bf16(device) ? at::kBFloat16 : at::kFloat;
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

/// The fused kernels have no gradient. So a frozen layer takes them only while nothing before it is
/// trained, as the layers that read a change are.
void freeze_for_training(Conv& conv, at::ScalarType type) {
  Conv plain = conv;
  conv.freeze(type);
  conv.kernel = [plain = std::move(plain), fused = std::move(conv.kernel)](
                    const Activation& x, const Activation* residual) {
    const bool passes_gradient =
        x.values.requires_grad() || (residual != nullptr && residual->values.requires_grad());
    return passes_gradient ? plain(x, residual) : fused(x, residual);
  };
}

}  // namespace

Optimizer::Optimizer(const Model& start, const TrainOptions& options, int64_t steps)
    : options_(options), start_(start), steps_(steps) {
  const at::Device device = choose_device(options.device);
  type_ = choose_type(options.precision, device);
  Weights weights = uncalibrated(ModelAccess::weights(start));
  for (auto& [name, tensor] : weights) {
    tensor = tensor.to(device).clone(tensor.dim() == 4 ? at::MemoryFormat::ChannelsLast
                                                       : at::MemoryFormat::Contiguous);
  }
  network_ = make_network(start.architecture(), start.class_names(), weights);

  const bool pretrained = options.start || options.transfer || !options.backbone_weights.empty();
  const auto frozen = [&](int stage) { return pretrained && stage <= options.frozen_stages; };
  for (Conv& conv : network_->layers().convs()) {
    if (frozen(conv.spec.stage)) freeze_for_training(conv, type_);
  }
  for (const Trainable& tensor : network_->layers().trainables()) {
    if (frozen(tensor.stage)) continue;
    const bool slow = pretrained && tensor.stage < kHeadStage;
    const at::Tensor& value = weights.at(tensor.name);
    parameters_.push_back({tensor.name, value, value.clone(), at::zeros_like(value),
                           at::zeros_like(value),
                           *options.learning_rate * (slow ? *options.backbone_rate : 1),
                           tensor.decays ? *options.weight_decay : 0});
    value.set_requires_grad(true);
  }
}

void Optimizer::sum(const std::vector<at::Tensor>& tensors) const {
  if (options_.team.size == 1) return;
  std::vector<at::Tensor> parts;
  parts.reserve(tensors.size());
  for (const at::Tensor& tensor : tensors) parts.push_back(tensor.flatten());
  const at::Tensor message = at::cat(parts);
  options_.team.sum(at::toDLPack(message));
  int64_t first = 0;
  for (const at::Tensor& tensor : tensors) {
    tensor.copy_(message.narrow(0, first, tensor.numel()).view(tensor.sizes()));
    first += tensor.numel();
  }
}

double Optimizer::total(int64_t count) const {
  const at::Tensor value = at::tensor({count});
  sum({value});
  return value.item<double>();
}

int64_t Optimizer::join_team(int64_t step) {
  const c10::NoGradGuard no_grad;
  const bool leads = options_.team.rank == 0;
  for (const Parameter& p : parameters_) {
    if (!leads) p.value.zero_();  // the moments start as zeros
    sum({p.value, p.mean, p.variance});
  }
  return static_cast<int64_t>(total(leads ? step : 0));
}

Batch Optimizer::to_batch(std::span<const Example> examples, int64_t step) const {
  Batch result{examples, type_, {}, [this](int64_t count) { return total(count); }};
  const int64_t first = share_of_batch(options_).first;
  for (int64_t i = 0; i < std::ssize(examples); ++i) {
    // The complement keeps these draws apart from the sampler's.
    Random random(~options_.seed, step, first + i);
    result.generators.push_back(at::globalContext().defaultGenerator(network_->device()).clone());
    result.generators.back().set_current_seed(random.below(std::numeric_limits<uint64_t>::max()));
  }
  return result;
}

double Optimizer::learn(std::span<const Example> batch, int64_t step) {
  const c10::AutoGradMode gradients(true);
  for (const Parameter& parameter : parameters_) parameter.value.mutable_grad().reset();
  const at::Tensor loss = sum_of(network_->losses(to_batch(batch, step)));
  loss.backward();

  // The losses are divided by the whole batch's counts, so their gradients' sum is the mean.
  const c10::NoGradGuard no_grad;
  std::vector<at::Tensor> shared{loss.detach()};
  for (const Parameter& parameter : parameters_) shared.push_back(parameter.value.grad());
  sum(shared);
  const auto norm =
      at::stack(at::_foreach_norm(at::TensorList(shared).slice(1))).norm().item<double>();
  const auto value = loss.item<double>();
  if (!std::isfinite(value + norm)) return std::nan("");
  update(step, norm);
  return value;
}

void Optimizer::update(int64_t step, double gradient_norm) {
  const auto done = static_cast<double>(step);
  const auto steps = static_cast<double>(steps_);
  const auto scalar = [&](double value) {
    return at::full({}, value, at::TensorOptions(network_->device()).dtype(at::kFloat));
  };
  const at::Tensor count = scalar(done + 1);
  std::optional<at::Tensor> divisor;
  const double limit = *options_.max_gradient_norm;
  if (gradient_norm > limit) divisor = scalar(gradient_norm / limit);
  // The average spans about the last eighth of the steps so far.
  const double share = 8 / (done + 8);
  for (const Parameter& p : parameters_) {
    at::_fused_adamw_({p.value}, {p.value.grad()}, {p.mean}, {p.variance}, {}, {count},
                      p.rate * schedule(done, steps), 0.9, 0.999, p.decay, 1e-8, /*amsgrad=*/false,
                      /*maximize=*/false, divisor);
    p.average.lerp_(p.value, share);
  }
}

Model Optimizer::model(double keep) const {
  Weights weights = uncalibrated(ModelAccess::weights(start_));
  for (const Parameter& parameter : parameters_) {
    at::Tensor& weight = weights.at(parameter.name);
    const at::Tensor own = parameter.average.cpu().clone(at::MemoryFormat::Contiguous);
    weight = keep > 0 ? own.lerp_(weight, keep) : own;
  }
  Model model = start_;
  ModelAccess::set_weights(model, std::move(weights));
  return model;
}

TensorFile Optimizer::checkpoint(const Model& averaged) const {
  TensorFile file = ModelAccess::to_file(averaged, Storage::kExact);
  for (const Parameter& parameter : parameters_) {
    store_tensor(file, "training.value." + parameter.name, parameter.value);
    store_tensor(file, "training.mean." + parameter.name, parameter.mean);
    store_tensor(file, "training.variance." + parameter.name, parameter.variance);
  }
  return file;
}

void Optimizer::restore(const TensorFile& checkpoint) {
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
