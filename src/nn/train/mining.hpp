/// Hard-negative mining: finding where a model sees smoke in images that have none.
#pragma once

#include "firesight/train.hpp"

namespace firesight {

struct FalseAlarm {
  ImageInSet source;
  Box box;
};

/// The best box of each of the worst tenth of each set's images without boxes, as `options.start`
/// sees them. Empty unless the options ask for mining. The sets must outlive the result.
std::vector<FalseAlarm> mine_false_alarms(const std::vector<Dataset>& sets,
                                          const TrainOptions& options,
                                          const ImageLoader& load_image,
                                          const ProgressCallback& progress);

}  // namespace firesight
