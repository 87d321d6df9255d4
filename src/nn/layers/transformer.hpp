/// DETR's transformer: layer norm after each residual sum, and positions added to the queries and
/// keys of every attention. Tensors are named as in transformers' files.
///
/// Tokens are N x L x C and stay in fp32; only the products take a narrower type.
#pragma once

#include <span>

#include "firesight/architecture.hpp"
#include "nn/layers/layers.hpp"

namespace firesight {

/// How one forward pass computes.
struct Pass {
  at::ScalarType type = at::kFloat;
  double dropout = 0;
  std::span<const at::Generator> generators{};  ///< One an image; without them, no dropout.
  /// Where set, these receive the last layer's attention weights, averaged over the heads.
  at::Tensor* encoder_weights = nullptr;  ///< N x L x L.
  at::Tensor* decoder_weights = nullptr;  ///< N x queries x L.
};

/// A feature map's cells in reading order.
struct Tokens {
  at::Tensor values, positions;  ///< N x L x C; positions may have 1 for N.
  at::Tensor real;               ///< N x 1 x 1 x L, false on padding. Undefined without any.
};

/// Sines and cosines of the row and the column, each scaled to 2 pi over the `used` part of the
/// map: L x C.
at::Tensor sine_positions(Size map, Size used, int64_t channels, at::Device device);

class Transformer {
 public:
  Transformer(Layers& layers, const Architecture& architecture);

  /// The normalised queries after each decoder layer, or after the last alone.
  std::vector<at::Tensor> operator()(Tokens tokens, const Pass& pass, bool every_layer) const;

 private:
  struct Norm {
    at::Tensor weight, bias;

    Norm(Layers& layers, const std::string& name, int64_t channels);
    at::Tensor operator()(const at::Tensor& x) const;
  };
  /// norm(x + attention(x + positions, source + its positions, source)).
  struct Attention {
    const Conv *query, *key, *value, *out;
    Norm norm;
    int64_t heads;

    Attention(Layers& layers, const std::string& name, const Architecture& architecture);
    at::Tensor operator()(const at::Tensor& x, const at::Tensor& queries, const at::Tensor& keys,
                          const at::Tensor& values, const at::Tensor& real, const Pass& pass,
                          at::Tensor* weights) const;
    [[nodiscard]] at::Tensor to_itself(const Tokens& tokens, const Pass& pass,
                                       at::Tensor* weights) const;
  };
  /// norm(x + fc2(relu(fc1(x)))).
  struct FeedForward {
    const Conv *widen, *narrow;
    Norm norm;

    FeedForward(Layers& layers, const std::string& prefix, const Architecture& architecture,
                Tolerates tolerates);
    at::Tensor operator()(const at::Tensor& x, const Pass& pass) const;
  };
  struct EncoderLayer {
    Attention attention;
    FeedForward feed_forward;
  };
  struct DecoderLayer {
    Attention among_queries, to_image;
    FeedForward feed_forward;
  };

  at::Tensor queries_;
  std::vector<EncoderLayer> encoder_;
  std::vector<DecoderLayer> decoder_;
  Norm decoder_norm_;
  bool norm_between_layers_;
};

}  // namespace firesight
