#include "nn/layers/resnet.hpp"

#include <fmt/format.h>

#include <numbers>

namespace firesight {
namespace {

using std::numbers::sqrt2;

/// The main branch of a basic or a bottleneck block.
std::vector<ConvSpec> branch(bool bottleneck, int64_t in, int64_t width, int64_t stride) {
  if (!bottleneck) return {{in, width, 3, stride}, {width, width, 3, 1}};
  return {{in, width, 1, 1}, {width, width, 3, stride}, {width, 4 * width, 1, 1}};
}

}  // namespace

ResNet::ResNet(Layers& layers, const std::string& name, bool dilated)
    : stem_(layers.add(kBackbonePrefix + "conv1", {.in = 3,
                                                   .out = 64,
                                                   .kernel = 7,
                                                   .stride = 2,
                                                   .relu = true,
                                                   .norm = kBackbonePrefix + "bn1",
                                                   .stage = 0,
                                                   .init_gain = sqrt2})) {
  const bool bottleneck = name != "resnet18";
  const std::array depths =
      bottleneck ? std::array{3, 4, name == "resnet50" ? 6 : 23, 3} : std::array{2, 2, 2, 2};
  int64_t in = 64;
  for (int stage = 1; stage <= 4; ++stage) {
    std::vector<Block>& blocks = stages_.emplace_back();
    for (int b = 0; b < depths[stage - 1]; ++b) {
      const std::string path = fmt::format("{}layer{}.{}.", kBackbonePrefix, stage, b);
      const bool spread = dilated && stage == 4;
      const int64_t stride = b == 0 && stage > 1 && !spread ? 2 : 1;
      const std::vector<ConvSpec> specs = branch(bottleneck, in, int64_t{32} << stage, stride);
      Block& block = blocks.emplace_back();
      for (size_t i = 1; i <= specs.size(); ++i) {
        ConvSpec spec = specs[i - 1];
        spec.relu = true;
        spec.norm = fmt::format("{}bn{}", path, i);
        spec.stage = stage;
        spec.ends_bottleneck = i == 3;
        spec.dilation = spread && b > 0 && spec.kernel == 3 ? 2 : 1;
        // Frozen batch norm does not tame a random network, so its branches start small.
        spec.init_gain = i < specs.size() ? sqrt2 : 0.25;
        block.convs.push_back(layers.add(fmt::format("{}conv{}", path, i), spec));
      }
      const int64_t out = specs.back().out;
      if (in != out || stride != 1) {
        block.shortcut = layers.add(path + "downsample.0",
                                    {in, out, 1, stride, false, path + "downsample.1", stage});
      }
      in = out;
    }
    channels_.push_back(in);
  }
}

void ResNet::add_change_layers(Layers& layers) {
  constexpr int64_t kWidth = 32;
  for (ConvSpec spec :
       {ConvSpec{.in = 3, .out = kWidth, .kernel = 5, .stride = 2, .init_gain = sqrt2},
        ConvSpec{.in = kWidth, .out = kWidth, .init_gain = sqrt2},
        ConvSpec{.in = kWidth, .out = channels_.front(), .init_gain = 0.3}}) {
    spec.relu = true;
    change_.push_back(layers.add(fmt::format("backbone.change.{}", change_.size()), spec));
  }
}

Activation ResNet::with_change(const Activation& x, const Input& input) const {
  Activation y = input.change;
  for (const Conv* conv : change_) y = (*conv)(y, conv == change_.back() ? &x : nullptr);
  return input.paired.defined() ? Activation{at::where(input.paired, y.values, x.values)} : y;
}

// Each later stage opens with a shortcut convolution, so no stage's output is used up as a
// residual.
std::vector<Activation> ResNet::operator()(const Input& input, int first) const {
  std::vector<Activation> features;
  Activation x = max_pool((*stem_)(input.image));
  for (const std::vector<Block>& blocks : stages_) {
    for (const Block& block : blocks) {
      const Activation residual = block.shortcut != nullptr ? (*block.shortcut)(x) : x;
      for (const Conv* conv : block.convs) {
        x = (*conv)(x, conv == block.convs.back() ? &residual : nullptr);
      }
    }
    if (&blocks == stages_.data() && input.change.values.defined()) x = with_change(x, input);
    if (&blocks - stages_.data() + 1 >= first) features.push_back(x);
  }
  return features;
}

}  // namespace firesight
