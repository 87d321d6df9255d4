/// Neural detectors: their weights, their file, and running them. Link `firesight::nn`.
///
/// A damaged file, or weights that do not fit, throw Error. An option out of range, or a call that
/// the architecture does not support, throws UsageError. Threads may share a detector, and a Model
/// that none of them changes.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "firesight/architecture.hpp"
#include "firesight/base/tensor_file.hpp"
#include "firesight/detector.hpp"
#include "firesight/export.hpp"

struct DLManagedTensor;

namespace firesight {

/// The IoU at which Nemo suppresses boxes across classes.
inline constexpr float kNemoNmsIou = 0.3F;

struct RunOptions {
  /// "auto" (the first GPU that works, or the CPU), "cpu", "cuda" or "cuda:N".
  std::string device = "auto";
  /// "auto", "fp32", "fp16", "bf16" or "int8". On CUDA, "auto" is fp16. On a CPU whose int8 sums
  /// are exact it is int8 for a calibrated model. Otherwise it is fp32. "int8" also takes an
  /// imported model without a calibration, whose boxes nobody has then checked.
  std::string precision = "auto";
  /// 0: as many as LibTorch would use.
  int threads = 0;
  /// Also drop each box that overlaps a better one of any class by more than this IoU.
  std::optional<float> nms{};
};

/// What a file from another library may leave unsaid.
struct ImportOptions {
  /// Class names by the ids that the weights were trained with. Other ids are never reported.
  /// Empty: the file's, Nemo's or COCO's where they are recognised, and else "class ID".
  std::map<int64_t, std::string> classes{};
  /// Whether a DETR is DC5. Unset: as the file says, or else whether its name holds "dc5".
  std::optional<bool> dilated{};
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
  std::optional<ImageView> change{};  ///< From `change_between`, for a model that takes it.
};

struct FloatArray {
  std::vector<int64_t> shape;
  std::vector<float> values;  ///< Row-major.
};

/// Where DETR's last layers look, averaged over the heads. Each map spans the image and sums to 1.
struct Attention {
  Detections detections;
  FloatArray decoder;  ///< Detections x rows x columns: what each box's query attends to.
  FloatArray encoder;  ///< Points x rows x columns: what the cell under each point attends to.
};

struct Weights;

/// A network's weights and all that is needed to use them. Copies are cheap and independent.
class FIRESIGHT_API Model {
 public:
  /// With random weights. Without `category_ids` the classes get 1, 2, ...
  Model(Architecture architecture, std::vector<std::string> class_names,
        std::vector<int64_t> category_ids = {}, uint64_t seed = 0);
  /// A safetensors file, or a folder that holds model.safetensors or a training run's
  /// best.safetensors. What firesight did not write is imported, with the config.json and
  /// preprocessor_config.json of transformers where they lie beside it.
  static Model load(const std::filesystem::path& path, const ImportOptions& options = {});
  /// From the state dict of the original DETR, of Nemo, of transformers' DETR, or of torchvision's
  /// Faster R-CNN or RetinaNet. The layout is read from the tensors, and from a DETR checkpoint's
  /// arguments where the metadata has them as JSON under "args". `name` is the file's.
  static Model from_state_dict(const TensorFile& state, const std::string& name,
                               const ImportOptions& options = {});
  /// The smoke model that is built into the library.
  static Model bundled();
  void save(const std::filesystem::path& path, Storage storage = Storage::kExact) const;
  /// Writes a DETR as a folder for transformers' `from_pretrained`.
  void export_transformers(const std::filesystem::path& folder) const;
  /// Writes a Faster R-CNN or a standard RetinaNet as torchvision's state dict, in safetensors.
  void export_torchvision(const std::filesystem::path& path) const;

  /// Takes ImageNet weights from a safetensors file of timm, torchvision or transformers, or from a
  /// folder's model.safetensors.
  void load_backbone(const std::filesystem::path& path);
  /// Takes every weight from a safetensors copy of a torchvision state dict.
  void load_state_dict(const std::filesystem::path& path);
  /// Takes the weights of another detector with the same backbone, except for the class head, the
  /// queries and what does not fit. Gives the names of the tensors that it so left as they were.
  std::vector<std::string> transfer(const Model& source);
  /// Measures each layer's range for int8 on a few dozen typical images, which need no labels.
  /// Throws Error, and changes nothing, if int8 then answers otherwise than fp32 on them.
  void calibrate(const std::vector<ImageView>& images, const ProgressCallback& progress = {});
  [[nodiscard]] bool calibrated() const;

  /// The raw fp32 results for an image, which is not resized.
  /// RetinaNet: "logits" (anchors x classes), "deltas" and "anchors" (anchors x 4).
  /// Faster R-CNN: the anchors' "objectness"; "proposals" with their "pooled" features, "logits"
  /// (background first) and "deltas".
  /// DETR: "logits" (no-object last) and "boxes" (centre and size, in shares of the image).
  [[nodiscard]] std::map<std::string, FloatArray> outputs(const ImageView& image) const;
  /// The fp32 training losses of a batch, which is not resized. Nothing random is drawn.
  [[nodiscard]] std::map<std::string, double> losses(const std::vector<Example>& batch) const;
  /// The gradients of their sum, by tensor name.
  [[nodiscard]] std::map<std::string, FloatArray> gradients(
      const std::vector<Example>& batch) const;
  /// DETR only. `points` are (x, y) in pixels of the image. Runs in fp32 on the CPU.
  [[nodiscard]] Attention attention(const ImageView& image,
                                    const std::vector<std::array<float, 2>>& points = {},
                                    std::optional<float> min_score = {}) const;
  /// Counts weights as the papers do: without batch norms, the stem and the first ResNet stage.
  [[nodiscard]] int64_t num_parameters() const;

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  /// One for each class logit, so with any placeholders (see `is_placeholder`). A detector leaves
  /// those out.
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

/// Searches a DLPack tensor of RGB bytes, N x H x W x 3 or N x 3 x H x W, where N may be left out.
/// On the detector's own GPU the frames are read in place and searched in batches; the tensor must
/// be ready on the default stream. Calls the tensor's deleter.
FIRESIGHT_API std::vector<Detections> detect_frames(const Detector& detector,
                                                    DLManagedTensor* frames,
                                                    const DetectOptions& options = {});

}  // namespace firesight
