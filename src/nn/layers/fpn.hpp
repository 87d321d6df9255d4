/// The feature pyramid (Lin et al., 2017): coarse features flow down to the finer levels.
#pragma once

#include <vector>

#include "nn/layers/layers.hpp"

namespace firesight {

class Fpn {
 public:
  /// `stage_channels` are the backbone's at levels 2 to 5. Levels above 5 are strided convolutions.
  Fpn(Layers& layers, const std::vector<int64_t>& stage_channels, int64_t channels, int first_level,
      int last_level);

  /// From the backbone's four outputs to one map for each level, finest first.
  std::vector<Activation> operator()(const std::vector<Activation>& stages) const;

 private:
  std::vector<const Conv*> lateral_, smooth_, extra_;
};

}  // namespace firesight
