/// Neural detectors: their weights, their file, and running them. Link `firesight::nn`.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "firesight/detector.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// RetinaNet (Lin et al., 2017): a ResNet, a feature pyramid, and class and box towers shared by
/// the pyramid's levels. Level k has a stride of 2^k pixels. The defaults are the light form.
struct FIRESIGHT_API Architecture {
  /// "standard": nine anchors a cell, matched by fixed IoU, focal and L1 losses, as in torchvision.
  /// "light": one anchor a cell, adaptive matching (ATSS), quality focal and GIoU losses.
  std::string form = "light";
  std::string backbone = "resnet18";  ///< Or "resnet50". Batch-norm statistics stay frozen.
  int channels = 64;                  ///< Width of the pyramid and the towers.
  int first_level = 2;                ///< 2 or 3.
  int last_level = 6;                 ///< 5 to 7.
  int class_convs = 2;
  int box_convs = 3;
  double batch_norm_eps = 1e-5;  ///< torchvision's v1 COCO weights need 0.
  float nms_iou = 0.3F;

  /// An image is scaled to the largest size within both sides, keeping its shape.
  int short_side = 768;
  int long_side = 768;
  bool enlarge = false;  ///< Whether smaller images are scaled up.

  /// A form's usual settings.
  static Architecture preset(const std::string& form, const std::string& backbone);
  [[nodiscard]] Size input_size(Size image) const;
  /// Throws UsageError for a value out of range.
  void check() const;
};

struct RunOptions {
  /// "auto" (CUDA when present), "cpu", "cuda" or "cuda:N".
  std::string device = "auto";
  /// "auto", "fp32" or "int8". "auto" is int8 for a calibrated model on a CPU whose int8 sums are
  /// exact, and fp32 otherwise.
  std::string precision = "auto";
  /// 0: as many as LibTorch would use.
  int threads = 0;
};

/// How a model file holds its convolution weights.
enum class Storage : uint8_t {
  kExact,    ///< 32-bit floats.
  kCompact,  ///< 8 bits with a scale for each output channel, as int8 inference rounds them.
};

/// An image with its true boxes, whose scores are unused.
struct Example {
  ImageView image;
  Detections objects;
};

struct FloatArray {
  std::vector<int64_t> shape;
  std::vector<float> values;  ///< Row-major.
};

struct Weights;

/// A network's weights and all that is needed to use them. Copies are cheap and independent.
class FIRESIGHT_API Model {
 public:
  /// With random weights. Without `category_ids` the classes get 1, 2, ...
  Model(Architecture architecture, std::vector<std::string> class_names,
        std::vector<int64_t> category_ids = {}, uint64_t seed = 0);
  /// A model file, or a folder that holds model.safetensors or a training run's best.safetensors.
  static Model load(const std::filesystem::path& path);
  /// The smoke model that is built into the library.
  static Model bundled();
  void save(const std::filesystem::path& path, Storage storage = Storage::kExact) const;

  /// Takes ImageNet weights from a safetensors file of timm, torchvision or transformers, or from a
  /// folder's model.safetensors.
  void load_backbone(const std::filesystem::path& path);
  /// Takes every weight from a safetensors copy of a torchvision RetinaNet's state dict.
  void load_state_dict(const std::filesystem::path& path);
  /// Measures the range of each layer's output on typical images, which int8 inference needs. A few
  /// dozen images are enough, and they need no labels.
  void calibrate(const std::vector<ImageView>& images, const ProgressCallback& progress = {});
  [[nodiscard]] bool calibrated() const;

  /// The raw fp32 "logits" (anchors x classes), "deltas" and "anchors" (anchors x 4) of an image,
  /// which is not resized.
  [[nodiscard]] std::map<std::string, FloatArray> outputs(const ImageView& image) const;
  /// The fp32 training losses of a batch, which is not resized.
  [[nodiscard]] std::map<std::string, double> losses(const std::vector<Example>& batch) const;

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] const std::vector<std::string>& class_names() const { return class_names_; }
  [[nodiscard]] const std::vector<int64_t>& category_ids() const { return category_ids_; }

  float threshold = 0.5F;                         ///< What `detect` uses unless told otherwise.
  std::map<std::string, std::string> provenance;  ///< Where the weights came from.

 private:
  friend struct ModelAccess;
  Model() = default;

  Architecture architecture_;
  std::vector<std::string> class_names_;
  std::vector<int64_t> category_ids_;
  std::shared_ptr<const Weights> weights_;
};

/// Prepares a model for inference: batch norm folded, weights packed.
FIRESIGHT_API std::shared_ptr<Detector> load_detector(const Model& model = Model::bundled(),
                                                      const RunOptions& options = {});
FIRESIGHT_API std::shared_ptr<Detector> load_detector(const std::filesystem::path& path,
                                                      const RunOptions& options = {});

}  // namespace firesight
