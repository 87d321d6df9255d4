/// Anything that finds boxes in an image. `load_detector` (firesight/model.hpp) gives the neural
/// ones; derive from `Detector` to bring your own.
///
/// `detect` throws what `ImageView::check` and `DetectOptions::check` throw, and UsageError for a
/// reference of another size than the image's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "firesight/base/box.hpp"
#include "firesight/base/image.hpp"
#include "firesight/base/progress.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// A tile side that suits 6 MP frames.
inline constexpr int kDefaultTile = 1024;

struct DetectOptions {
  /// Keep boxes that score at least this. Unset: the detector's own threshold.
  std::optional<float> threshold{};
  /// An earlier frame of the same camera, of the same size. Best from about 8 minutes before.
  std::optional<ImageView> reference{};
  /// Also search overlapping square tiles of this many pixels a side, for plumes that vanish when
  /// a large frame is shrunk. 0 turns tiling off.
  int tile = 0;
  /// Threads for this call. 0: the detector's own number.
  int threads = 0;
  /// Called before each tile.
  ProgressCallback progress{};

  /// Throws UsageError for a value out of range.
  FIRESIGHT_API void check() const;
};

struct DetectorInfo {
  std::vector<std::string> class_names;
  std::vector<int64_t> category_ids;  ///< Each class's id in the COCO data it was trained on.
  float threshold = 0.5F;
  int threads = 1;
  std::string device = "cpu";
  std::string precision = "fp32";
  bool takes_reference = false;  ///< Whether it looks at an earlier frame.
};

/// One detector may be used from many threads at once. An image's result never depends on other
/// images.
class FIRESIGHT_API Detector {
 public:
  explicit Detector(DetectorInfo info) : info_(std::move(info)) {}
  Detector(const Detector&) = delete;
  Detector& operator=(const Detector&) = delete;
  virtual ~Detector() = default;

  [[nodiscard]] Detections detect(const ImageView& image, const DetectOptions& options = {}) const;

  [[nodiscard]] const DetectorInfo& info() const { return info_; }
  [[nodiscard]] const std::vector<std::string>& class_names() const { return info_.class_names; }

  /// The size at which an image is looked at. Decoders skip detail beyond it.
  [[nodiscard]] virtual Size input_size(Size image) const { return image; }

 protected:
  /// One whole image or one tile, checked and with defaults filled in.
  struct Query {
    ImageView image;
    std::optional<ImageView> reference;
    float threshold;
    int threads;
  };

  [[nodiscard]] virtual Detections predict(const Query& query) const = 0;

 private:
  DetectorInfo info_;
};

}  // namespace firesight
