/// SAFIRE's two tests of an image encoder: zero-shot by cosine similarity, and a linear SVM on a
/// few labels. Embeddings are scaled to length 1, and labels count from 0.
///
/// Threads may call these functions at once. They throw UsageError for labels that do not fit the
/// embeddings, and for options out of range.
///
/// Embeddings that are missing, zero or not finite, and labels that do not fit them, throw
/// UsageError. Any thread may call these functions.
#pragma once

#include <string>
#include <string_view>

#include "firesight/base/progress.hpp"
#include "firesight/kernel_sum.hpp"

namespace firesight::scene {

/// 0 where undefined, as in the published scripts.
struct ClassScore {
  double precision = 0, recall = 0, f1 = 0;
  int64_t support = 0;  ///< Pictures tested.
};

struct Classification {
  /// For each picture; -1 for one that was not tested.
  std::vector<int> predictions;
  double accuracy = 0;
  ClassScore macro;  ///< The mean over the classes that were tested.
  std::vector<ClassScore> classes;
};

/// The published prompt: "A photo of a Forest".
FIRESIGHT_API std::string class_prompt(std::string_view label);

/// The order of the classes decides the SVM's draws and its ties, so it is fixed here.
struct ProbeClasses {
  std::vector<std::string> names;  ///< In the order of their bytes.
  std::vector<int> labels;         ///< For each picture, an index into `names`.
};

/// Numbers the classes of pictures that are labelled by name.
FIRESIGHT_API ProbeClasses probe_classes(const std::vector<std::string>& labels);

/// Each picture gets the class whose row of `texts` is nearest.
FIRESIGHT_API Classification zero_shot(Points<float> images, Points<float> texts,
                                       std::span<const int> labels);

struct FIRESIGHT_API ProbeOptions {
  std::vector<double> fractions{0.01, 0.03, 0.05, 0.07, 0.1, 0.2, 0.3};
  int seeds = 5;  ///< Draws for each fraction.
  uint64_t seed = 0;
  double c = 1;     ///< The SVM's price for a violated margin.
  int threads = 0;  ///< 0: every core.

  /// Throws UsageError for a value out of range.
  void check() const;
};

struct ProbeStep {
  double fraction = 0;
  int64_t train_images = 0;
  std::vector<Classification> draws;  ///< The pictures at -1 were trained on, or left out.
  Classification mean, deviation;     ///< Over the draws, and without predictions.
};

inline constexpr int kLeastClassSize = 10, kLeastTrainImages = 5;

/// As published, a class of n pictures trains on max(5, floor(n * fraction)), is tested on the
/// rest, and is left out if n is under 10. Within a draw, a larger fraction holds the smaller ones.
/// The SVM is libsvm's one-against-one, which scikit-learn's `SVC(kernel="linear")` also is.
FIRESIGHT_API std::vector<ProbeStep> linear_probe(Points<float> images, std::span<const int> labels,
                                                  const ProbeOptions& options = {},
                                                  const ProgressCallback& progress = {});

}  // namespace firesight::scene
