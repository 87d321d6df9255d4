/// Draws the whole frames that training samples are cut from: real ones, with what the options
/// paint on them, and with what changed since an earlier frame.
#pragma once

#include "firesight/data/sequence.hpp"
#include "nn/augment/painting.hpp"
#include "nn/train/mining.hpp"
#include "nn/train/training_data.hpp"

namespace firesight {

struct SourceFrame {
  Image image;
  std::optional<Image> change;
  Detections objects;
  std::string source;
  std::optional<Box> decoy{};  ///< What has been taken for smoke in it.
};

class SampleSource {
 public:
  /// The arguments must outlive it.
  SampleSource(const std::vector<Dataset>& sets, const TrainOptions& options,
               const ImageLoader& load_image, std::vector<FalseAlarm> false_alarms);

  /// By the sets' weights. `with_reference` favours images that have earlier frames.
  [[nodiscard]] ImageInSet draw(Random& random, bool with_reference = false) const;
  [[nodiscard]] SourceFrame plain(ImageInSet source) const;
  /// One that `draw` gives, or one with a false alarm, with all that the options add.
  [[nodiscard]] SourceFrame next(bool with_reference, Random& random) const;
  [[nodiscard]] Image load(ImageInSet source) const;
  [[nodiscard]] const std::vector<ImageInSet>& empty_images() const { return empty_images_; }

 private:
  [[nodiscard]] SourceFrame painted(ImageInSet source, bool with_reference, Random& random) const;
  [[nodiscard]] Image reference_frame(const SourceFrame& frame, ImageInSet source,
                                      Random& random) const;
  [[nodiscard]] std::optional<Box> transplant(Canvas& canvas, Random& random) const;

  const std::vector<Dataset>& sets_;
  const AugmentOptions& augment_;
  const ImageLoader& load_image_;
  EarlierFrames earlier_;
  std::vector<FalseAlarm> false_alarms_;
  std::vector<double> cumulative_weights_;
  std::vector<ImageInSet> empty_images_;
  /// Frames with boxes, each with the last one before it that has none.
  std::vector<std::pair<ImageInSet, ImageInSet>> real_plumes_;
};

}  // namespace firesight
