/// The trainer. Link `firesight::nn`.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "firesight/base/progress.hpp"
#include "firesight/data/dataset.hpp"
#include "firesight/data/predict.hpp"
#include "firesight/export.hpp"
#include "firesight/model.hpp"

namespace firesight {

/// Each training sample is a square cut from a randomly scaled, flipped and recoloured image.
struct AugmentOptions {
  /// Sides of the square; each step draws one. Empty: 5/12, 1/2 and 2/3 of the model's long side.
  std::vector<int> crop_sizes{};
  double zoom = 1.6;    ///< Scale varies by up to this factor either way. 1 turns it off.
  double colour = 1.0;  ///< Strength of exposure, contrast, saturation and tint changes. 0: none.
  double mosaic = 0.5;  ///< Share of samples made of four images.
  double blend = 0.3;   ///< Share of samples seen through an image without boxes.

  /// For a model that takes an earlier frame: the share of samples that get one (see
  /// EarlierFrames).
  double paired = 0.6;
  // These paint on whole frames, and are for smoke. A plume is of the first class.
  double plumes = 0;  ///< Share of fixed cameras' frames without boxes that get a rendered plume.
  double transplants = 0;  ///< And that get a real plume from another frame.
  double weather = 0;  ///< Share of images that get cloud shadows, and fog if they have no boxes.

  /// Share of cuts that are aimed at the starting model's false alarms: at its best box in the
  /// worst tenth of each set's images without boxes. It needs TrainOptions::start.
  double mining = 0;
};

/// The processes that train one model together, each on its share of every batch. The result is
/// that of one process, but for rounding. Rank 0 alone validates and uses the folder.
struct ProcessGroup {
  int rank = 0;
  int size = 1;
  /// Replaces a DLPack tensor's values with their sum over all processes, and calls its deleter.
  std::function<void(DLManagedTensor*)> sum{};
};

struct FIRESIGHT_API TrainOptions {
  /// What to build. Unset: that of `start` or of `transfer`, and else the light RetinaNet.
  std::optional<Architecture> architecture{};
  /// Without `start` and `transfer`, the weights to begin with:
  /// - "auto": `default_weights`, through `fetch_weights`.
  /// - "imagenet": the same, but ImageNet's for a DETR too.
  /// - "none", or empty: random ones, with no stage frozen.
  /// - A file or folder for Model::load_backbone.
  std::filesystem::path backbone_weights = "auto";
  /// Gives the model.safetensors of a name on the Hugging Face hub, or its folder, with the
  /// config.json and preprocessor_config.json that it has. The library itself downloads no weights.
  std::function<std::filesystem::path(const std::string&)> fetch_weights{};
  /// A detector of other classes to take weights from (see Model::transfer).
  std::optional<Model> transfer{};
  /// A model to fine-tune. It must have the data's classes.
  std::optional<Model> start{};

  double epochs = 30;  ///< An epoch draws as many samples as there are training images.
  int batch_size = 8;  ///< Over all of a team's processes.
  // Unset, these four follow the network:            RetinaNet  Faster R-CNN  DETR
  std::optional<double> learning_rate{};      //      1e-3       2e-4          1e-4
  std::optional<double> backbone_rate{};      //      0.15       0.15          0.1
  std::optional<double> weight_decay{};       //      0.05       0.05          1e-4
  std::optional<double> max_gradient_norm{};  //      10         10            0.1
  // The first is AdamW's peak, with a warm-up before it and a cosine after. The second is the
  // backbone's rate as a share of that.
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
  /// "auto" (bf16 where the hardware has it), "bf16" or "fp32". Weights are always fp32.
  std::string precision = "auto";
  int threads = 0;  ///< 0: as many as LibTorch would use.
  ProcessGroup team{};
  /// The share of `start`'s weights in those that are validated and become the best model, so that
  /// fine-tuning forgets less.
  double keep = 0;

  /// One of Nemo's (see `configure`), made of the one training set after scenes are set aside.
  std::string configuration{};
  std::optional<Dataset> negatives{};  ///< For the configuration.

  /// These options with the architecture and every unset number filled in.
  [[nodiscard]] TrainOptions resolved() const;
};

/// The hub name that a run starts from by default: a COCO detector to transfer from for a DETR on
/// ResNet-50 or -101, and else the backbone's ImageNet weights. Throws UsageError for an
/// architecture that is out of range.
FIRESIGHT_API std::string default_weights(const Architecture& architecture);

/// AP values are means over the validation sets that have boxes. For a model that takes an earlier
/// frame, a set that has such frames counts twice: without them and with them.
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
  std::vector<std::string> reset;  ///< The tensors that `transfer` did not supply.
};

/// Trains a detector and keeps best.safetensors and last.safetensors in `folder`. Classes are
/// matched by name across the sets. Every image is checked before the first step. Of a set with
/// splits only the training split is learnt, and its "val" serves where `validation` is empty (see
/// splits.hpp).
///
/// Where `folder` holds a run with the same labels, picture files, starting weights and settings,
/// that run goes on and ends with the weights of an unbroken one. Any other run there is an error,
/// and is left as it is. In a team, every process makes the same call, and only rank 0's result has
/// a history.
///
/// Calls at the same time need different folders. Callbacks but `load_image` run on the calling
/// thread, and an exception from `progress` cancels the run without losing a step.
///
/// @throws UsageError for a wrong option, for a folder that holds another run, and where the
///   starting weights are on the hub and there is no `fetch_weights`.
/// @throws Error for pictures or weights that cannot be read, for sets without boxes, for a folder
///   that is in use, and for a loss that is not finite.
FIRESIGHT_API TrainResult train(const std::vector<Dataset>& training,
                                const std::vector<Dataset>& validation,
                                const std::filesystem::path& folder, const ImageLoader& load_image,
                                const TrainOptions& options = {},
                                const ProgressCallback& progress = {});

}  // namespace firesight
