/// From labelled images and a detector to its figures, as `firesight eval` gives them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "firesight/data/predict.hpp"
#include "firesight/export.hpp"
#include "firesight/report.hpp"

namespace firesight {

struct TestSetOptions {
  /// One of Nemo's (see `configure`). "sc" and "sce" fold all classes into one.
  std::string configuration{};
  /// Its images without boxes are added, for the false positive rate.
  std::optional<Dataset> negatives{};
  /// If set, a detector gets each image's reference from the test set and from these sets.
  std::optional<std::vector<Dataset>> earlier{};
};

/// What a model is scored on: the scored split of some labels (see splits.hpp), with the options
/// applied. It never changes, so threads may share one.
class FIRESIGHT_API TestSet {
 public:
  /// Throws UsageError for an unknown configuration.
  explicit TestSet(const Dataset& truth, const TestSetOptions& options = {});

  /// The truth for `evaluate`, `report` and `compare`.
  [[nodiscard]] const Dataset& data() const { return folded_ ? *folded_ : given_; }

  /// The detector's boxes. Throws Error for a picture that cannot be read, and UsageError if the
  /// detector has none of the classes.
  [[nodiscard]] std::vector<Prediction> predict(const Detector& detector,
                                                const ImageLoader& load_image,
                                                const ProgressCallback& progress = {}) const;
  /// The boxes of a COCO results file, which has the classes of the labels. Throws Error for a
  /// wrong file, and UsageError where negatives were added, as the file says nothing about those.
  [[nodiscard]] std::vector<Prediction> load_predictions(const std::filesystem::path& path,
                                                         int threads = 0) const;
  /// The same from the file's text.
  [[nodiscard]] std::vector<Prediction> parse_predictions(std::string json) const;

  /// The figures of `predict`'s boxes, with alarms at the detector's own threshold.
  [[nodiscard]] Report report(const Detector& detector, const ImageLoader& load_image,
                              const ProgressCallback& progress = {}) const;

 private:
  [[nodiscard]] const Dataset& stored_truth() const;
  [[nodiscard]] std::vector<Prediction> folded(std::vector<Prediction> stored) const;

  Dataset given_;
  std::optional<Dataset> folded_;
  std::vector<Dataset> earlier_;
  bool has_negatives_;
};

}  // namespace firesight
