#include "firesight/metrics/test_set.hpp"

#include "base/fail.hpp"
#include "firesight/configuration.hpp"
#include "firesight/data/splits.hpp"

namespace firesight {

TestSet::TestSet(const Dataset& truth, const TestSetOptions& options)
    : given_(options.negatives ? with_negatives(truth, *options.negatives) : scored_split(truth)),
      has_negatives_(options.negatives.has_value()) {
  if (!options.configuration.empty() && is_single_class(options.configuration))
    folded_ = fold_classes(given_);
  if (options.earlier) {
    earlier_ = *options.earlier;
    earlier_.insert(earlier_.begin(), given_);
  }
}

std::vector<Prediction> TestSet::predict(const Detector& detector, const ImageLoader& load_image,
                                         const ProgressCallback& progress) const {
  const EarlierFrames frames(earlier_);
  return firesight::predict(detector, data(), load_image, progress, folded_.has_value(), &frames);
}

std::vector<Prediction> TestSet::load_predictions(const std::filesystem::path& path,
                                                  int threads) const {
  return folded(firesight::load_predictions(path, stored_truth(), threads));
}

std::vector<Prediction> TestSet::parse_predictions(std::string json) const {
  return folded(firesight::parse_predictions(std::move(json), stored_truth()));
}

Report TestSet::report(const Detector& detector, const ImageLoader& load_image,
                       const ProgressCallback& progress) const {
  return firesight::report(data(), predict(detector, load_image, progress),
                           {.threshold = detector.info().threshold});
}

const Dataset& TestSet::stored_truth() const {
  if (!has_negatives_) return given_;
  fail<UsageError>(
      "stored results say nothing about added negatives; put them in the truth's file");
}

std::vector<Prediction> TestSet::folded(std::vector<Prediction> stored) const {
  return folded_ ? fold_classes(std::move(stored), given_) : std::move(stored);
}

}  // namespace firesight
