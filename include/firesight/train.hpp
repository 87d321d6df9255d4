/// The trainer. Link `firesight::nn`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "firesight/dataset.hpp"
#include "firesight/export.hpp"
#include "firesight/model.hpp"
#include "firesight/predict.hpp"
#include "firesight/progress.hpp"

namespace firesight {

/// Each training sample is a square cut from a randomly scaled, flipped and recoloured image.
struct AugmentOptions {
  /// Sides of the square; each step draws one. Empty: 5/12, 1/2 and 2/3 of the model's long side.
  std::vector<int> crop_sizes{};
  double zoom = 1.6;    ///< Scale varies by up to this factor either way. 1 turns it off.
  double colour = 1.0;  ///< Strength of exposure, contrast, saturation and tint changes. 0: none.
  double mosaic = 0.5;  ///< Share of samples made of four images.
  double blend = 0.3;   ///< Share of samples seen through an image without boxes.
};

struct TrainOptions {
  /// What to build when `start` is unset.
  Architecture architecture{};
  /// ImageNet weights for it (see Model::load_backbone). Empty: random, and no stage is frozen.
  std::filesystem::path backbone_weights{};
  /// A model to fine-tune. It must have the data's classes.
  std::optional<Model> start{};

  double epochs = 30;  ///< An epoch draws as many samples as there are training images.
  int batch_size = 8;
  double learning_rate = 1e-3;  ///< AdamW's peak; a warm-up comes before it and a cosine after.
  double backbone_rate = 0.15;  ///< The backbone's learning rate, as a share of that.
  double weight_decay = 0.05;
  int frozen_stages = 1;  ///< The stem and this many ResNet stages stay fixed. -1: none.
  /// How often each training set is drawn from. Empty: in proportion to its images.
  std::vector<double> dataset_weights{};
  AugmentOptions augment{};
  uint64_t seed = 0;

  int validations = 10;    ///< Spread evenly over the run, the last at its end.
  double hold_out = 0.15;  ///< Without validation sets, this share is set aside by scene.
  /// The model's threshold may flag this share of each validation set's images without boxes.
  double max_false_alarm_rate = 0.05;

  double checkpoint_seconds = 120;  ///< The most work that a kill can lose.
  std::string device = "auto";
  /// "auto" (bf16 on a CPU that has it), "bf16" or "fp32". Weights are always fp32.
  std::string precision = "auto";
  int threads = 0;  ///< 0: as many as LibTorch would use.
};

/// AP values are means over the validation sets that have boxes.
struct Validation {
  int64_t step = 0;
  double loss = 0;  ///< Recent training loss.
  double ap = 0, ap50 = 0, ap33 = 0;
  float threshold = 0;
};

struct TrainResult {
  std::filesystem::path best, last;  ///< Both load as models; `last` also resumes.
  std::vector<Validation> history;
  Validation best_validation;  ///< The one with the highest mean of AP50 and AP at IoU 0.33.
  int64_t steps = 0;
  int64_t resumed_at = 0;  ///< The step this call began from.
  int64_t flat_boxes = 0;  ///< Training boxes left out for having no area inside their image.
};

/// Trains a detector and keeps best.safetensors and last.safetensors in `folder`. Classes are
/// matched by name across the sets. Every image is checked before the first step.
///
/// Where `folder` holds a run with the same data and settings, that run goes on and ends with the
/// weights of an unbroken one. Any other run there is an error, and is left as it is.
FIRESIGHT_API TrainResult train(const std::vector<Dataset>& training,
                                const std::vector<Dataset>& validation,
                                const std::filesystem::path& folder, const ImageLoader& load_image,
                                const TrainOptions& options = {},
                                const ProgressCallback& progress = {});

}  // namespace firesight
