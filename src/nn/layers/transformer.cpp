#include "nn/layers/transformer.hpp"

#include <fmt/format.h>

#include <numbers>

#include "nn/kernels/attention_kernel.hpp"

namespace firesight {
namespace {

at::Tensor linear(const Conv* layer, const at::Tensor& x) { return (*layer)({x}).values; }

/// x + dropout(branch).
at::Tensor add_branch(const at::Tensor& x, const at::Tensor& branch, const Pass& pass) {
  if (pass.generators.empty() || pass.dropout == 0) return x + branch;
  const at::Tensor keep = at::empty_like(x);
  for (int64_t i = 0; i < x.size(0); ++i) keep[i].bernoulli_(1 - pass.dropout, pass.generators[i]);
  return at::addcmul(x, branch.to(at::kFloat), keep, 1 / (1 - pass.dropout));
}

/// From N x L x C to N x heads x L x C / heads.
at::Tensor by_head(const at::Tensor& x, int64_t heads) {
  return x.unflatten(2, {heads, -1}).transpose(1, 2);
}

}  // namespace

at::Tensor sine_positions(Size map, Size used, int64_t channels, at::Device device) {
  const auto options = at::TensorOptions(device).dtype(at::kFloat);
  const int64_t half = channels / 2;
  const at::Tensor periods =
      (at::arange(0, half, 2, options) * (std::log(1e4) / static_cast<double>(half))).exp();
  const auto axis = [&](int64_t cells, double extent) {
    const at::Tensor angles =
        at::arange(1, cells + 1, options) * (2 * std::numbers::pi / (extent + 1e-6));
    const at::Tensor phases = angles.unsqueeze(1) / periods;
    return at::stack({phases.sin(), phases.cos()}, 2).flatten(1);  // cells x half
  };
  const std::array<int64_t, 3> shape{map.height, map.width, half};
  return at::cat({axis(map.height, used.height).unsqueeze(1).expand(shape),
                  axis(map.width, used.width).expand(shape)},
                 2)
      .flatten(0, 1);
}

Transformer::Norm::Norm(Layers& layers, const std::string& name, int64_t channels)
    : weight(layers.add_tensor(name + ".weight", {channels}, 1)),
      bias(layers.add_tensor(name + ".bias", {channels}, 0)) {}

at::Tensor Transformer::Norm::operator()(const at::Tensor& x) const {
  return at::layer_norm(x, weight.sizes(), weight, bias);
}

Transformer::Attention::Attention(Layers& layers, const std::string& name,
                                  const Architecture& architecture)
    : norm(layers, name + "_layer_norm", architecture.channels), heads(architecture.heads) {
  const ConvSpec square{.in = architecture.channels,
                        .out = architecture.channels,
                        .init_gain = 0.7,
                        .tolerates = Tolerates::kHalf};
  query = layers.add_linear(name + ".q_proj", square);
  key = layers.add_linear(name + ".k_proj", square);
  value = layers.add_linear(name + ".v_proj", square);
  out = layers.add_linear(name + ".out_proj", square);
}

at::Tensor Transformer::Attention::operator()(const at::Tensor& x, const at::Tensor& queries,
                                              const at::Tensor& keys, const at::Tensor& values,
                                              const at::Tensor& real, const Pass& pass,
                                              at::Tensor* weights) const {
  const at::Tensor q = by_head(linear(query, queries), heads);
  const at::Tensor k = by_head(linear(key, keys), heads);
  const at::Tensor v = by_head(linear(value, values), heads);
  if (weights != nullptr) {
    const at::Tensor scaled = q / std::sqrt(static_cast<double>(q.size(3)));
    *weights = at::zeros({q.size(0), q.size(2), k.size(2)}, x.options());
    for (int64_t head = 0; head < heads; ++head) {
      weights->add_(scaled.select(1, head).bmm(k.select(1, head).mT()).softmax(2),
                    1.0 / static_cast<double>(heads));
    }
  }
  const at::Tensor mixed = attend(q, k, v, real).transpose(1, 2).flatten(2);
  return norm(add_branch(x, linear(out, mixed), pass));
}

at::Tensor Transformer::Attention::to_itself(const Tokens& tokens, const Pass& pass,
                                             at::Tensor* weights) const {
  const at::Tensor placed = (tokens.values + tokens.positions).to(pass.type);
  return (*this)(tokens.values, placed, placed, tokens.values.to(pass.type), tokens.real, pass,
                 weights);
}

Transformer::FeedForward::FeedForward(Layers& layers, const std::string& prefix,
                                      const Architecture& architecture, Tolerates tolerates)
    : widen(layers.add_linear(prefix + "fc1", {.in = architecture.channels,
                                               .out = architecture.feedforward,
                                               .relu = true,
                                               .init_gain = 0.5,
                                               .tolerates = tolerates})),
      narrow(layers.add_linear(prefix + "fc2", {.in = architecture.feedforward,
                                                .out = architecture.channels,
                                                .last = true,
                                                .init_gain = 1.3,
                                                .tolerates = tolerates})),
      norm(layers, prefix + "final_layer_norm", architecture.channels) {}

at::Tensor Transformer::FeedForward::operator()(const at::Tensor& x, const Pass& pass) const {
  return norm(add_branch(x, (*narrow)((*widen)({x.to(pass.type)})).values, pass));
}

Transformer::Transformer(Layers& layers, const Architecture& architecture)
    : queries_(layers.add_tensor("query_position_embeddings.weight",
                                 {architecture.queries, architecture.channels}, 0, 1)),
      decoder_norm_(layers, "decoder.layernorm", architecture.channels),
      norm_between_layers_(architecture.norm_between_layers) {
  for (int i = 0; i < architecture.encoder_layers; ++i) {
    const std::string prefix = fmt::format("encoder.layers.{}.", i);
    encoder_.push_back({{layers, prefix + "self_attn", architecture},
                        {layers, prefix, architecture, Tolerates::kInt8}});
  }
  for (int i = 0; i < architecture.decoder_layers; ++i) {
    const std::string prefix = fmt::format("decoder.layers.{}.", i);
    decoder_.push_back({{layers, prefix + "self_attn", architecture},
                        {layers, prefix + "encoder_attn", architecture},
                        {layers, prefix, architecture, Tolerates::kHalf}});
  }
}

std::vector<at::Tensor> Transformer::operator()(Tokens tokens, const Pass& pass,
                                                bool every_layer) const {
  for (const EncoderLayer& layer : encoder_) {
    at::Tensor* weights = &layer == &encoder_.back() ? pass.encoder_weights : nullptr;
    tokens.values = layer.feed_forward(layer.attention.to_itself(tokens, pass, weights), pass);
  }

  const at::Tensor keys = (tokens.values + tokens.positions).to(pass.type);
  const at::Tensor memory = tokens.values.to(pass.type);
  at::Tensor x = at::zeros({keys.size(0), queries_.size(0), queries_.size(1)}, queries_.options());
  std::vector<at::Tensor> states;
  for (const DecoderLayer& layer : decoder_) {
    const bool last = &layer == &decoder_.back();
    x = layer.among_queries.to_itself({x, queries_, {}}, pass, nullptr);
    x = layer.to_image(x, (x + queries_).to(pass.type), keys, memory, tokens.real, pass,
                       last ? pass.decoder_weights : nullptr);
    x = layer.feed_forward(x, pass);
    if (norm_between_layers_) x = decoder_norm_(x);
    if (last || every_layer) states.push_back(last || !norm_between_layers_ ? decoder_norm_(x) : x);
  }
  return states;
}

}  // namespace firesight
