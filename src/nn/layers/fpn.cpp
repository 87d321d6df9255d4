#include "nn/layers/fpn.hpp"

#include <fmt/format.h>

namespace firesight {

Fpn::Fpn(Layers& layers, const std::vector<int64_t>& stage_channels, int64_t channels,
         int first_level, int last_level) {
  const auto add = [&](const std::string& name, int64_t in, int64_t kernel, int64_t stride) {
    return layers.add(
        "backbone.fpn." + name,
        {.in = in, .out = channels, .kernel = kernel, .stride = stride, .init_gain = 0.6});
  };
  for (int level = first_level; level <= 5; ++level) {
    const int i = level - first_level;
    lateral_.push_back(add(fmt::format("inner_blocks.{}.0", i), stage_channels[level - 2], 1, 1));
    smooth_.push_back(add(fmt::format("layer_blocks.{}.0", i), channels, 3, 1));
  }
  for (int level = 6; level <= last_level; ++level) {
    extra_.push_back(add(fmt::format("extra_blocks.p{}", level), channels, 3, 2));
  }
}

std::vector<Activation> Fpn::operator()(const std::vector<Activation>& stages) const {
  std::vector<Activation> levels(lateral_.size());
  auto stage = stages.rbegin();
  Activation merged;
  for (size_t i = levels.size(); i-- > 0; ++stage) {
    const bool top = stage == stages.rbegin();
    const Activation from_above = top ? Activation{} : upsample(merged, *stage);
    merged = (*lateral_[i])(*stage, top ? nullptr : &from_above);
    levels[i] = (*smooth_[i])(merged);
  }
  for (const Conv* conv : extra_) {
    levels.push_back((*conv)(conv == extra_.front() ? levels.back() : relu(levels.back())));
  }
  return levels;
}

}  // namespace firesight
