/// Draws augmented training batches. A batch depends on the seed and its step alone, so a resumed
/// run sees what an unbroken one would.
#pragma once

#include "core/random.hpp"
#include "nn/training_data.hpp"

namespace firesight {

struct Sample {
  Image image;
  Detections objects;
  std::vector<std::string> sources;  ///< The files it was made from.
};

class Sampler {
 public:
  /// The arguments must outlive the sampler.
  Sampler(const std::vector<Dataset>& sets, const Architecture& architecture,
          const TrainOptions& options, const ImageLoader& load_image);

  /// This process's share of the batch.
  [[nodiscard]] std::vector<Sample> batch(int64_t step) const;
  /// Unchanged images from the same mix, at the model's input size.
  [[nodiscard]] std::vector<Image> typical_images(int count) const;

 private:
  struct Source {
    const Dataset* data;
    const LabelledImage* image;
  };

  [[nodiscard]] Source draw(Random& random) const;
  [[nodiscard]] Sample sample(int side, Random& random) const;
  /// Puts a random cut of `source` into the part of the sample at (x, y).
  void place(Source source, int x, int y, Size room, Random& random, Sample& sample) const;

  const std::vector<Dataset>& sets_;
  const Architecture& architecture_;
  const TrainOptions& options_;
  const ImageLoader& load_image_;
  std::vector<double> cumulative_weights_;
  std::vector<Source> empty_images_;
  std::vector<int> crop_sizes_;
};

}  // namespace firesight
