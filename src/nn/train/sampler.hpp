/// Draws augmented training batches. A batch depends on the seed and its step alone, so a resumed
/// run sees what an unbroken one would.
#pragma once

#include "nn/train/sample_source.hpp"

namespace firesight {

struct Sample {
  Image image;
  std::optional<Image> change;  ///< For a sample whose frames have earlier ones.
  Detections objects;
  std::vector<std::string> sources;  ///< The files it was made from.
};

class Sampler {
 public:
  /// The arguments must outlive the sampler. Mining, if the options ask for it, is done here.
  Sampler(const std::vector<Dataset>& sets, const Architecture& architecture,
          const TrainOptions& options, const ImageLoader& load_image,
          const ProgressCallback& progress);

  /// This process's share of the batch.
  [[nodiscard]] std::vector<Sample> batch(int64_t step) const;
  /// Unchanged images from the same mix, at the model's input size.
  [[nodiscard]] std::vector<Image> typical_images(int count) const;

 private:
  [[nodiscard]] Sample sample(int side, Random& random) const;
  /// Puts a random cut of a frame into the part of the sample at (x, y).
  void place(const SourceFrame& frame, int x, int y, Size room, Random& random,
             Sample& sample) const;

  const Architecture& architecture_;
  const TrainOptions& options_;
  SampleSource frames_;
  std::vector<int> crop_sizes_;
};

}  // namespace firesight
