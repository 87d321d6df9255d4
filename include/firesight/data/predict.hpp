/// Running a detector over labelled images, to score it.
///
/// `predict` also throws what the loader, the detector and `Dataset::labels_for` throw. Any thread
/// may call these functions.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "firesight/data/dataset.hpp"
#include "firesight/data/sequence.hpp"
#include "firesight/detector.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Reads an image file, as `read_image` does. Called from several threads at once.
using ImageLoader = std::function<Image(const std::filesystem::path&)>;

/// Low enough that AP counts all of a precision-recall curve that matters.
inline constexpr float kScoringThreshold = 0.01F;

/// One image of a dataset. Throws Error if its size is not the one its labels were drawn on.
FIRESIGHT_API Image load_labelled_image(const Dataset& data, const LabelledImage& image,
                                        const ImageLoader& load_image);

/// The detector's boxes on every image of the scored split (see splits.hpp), for `evaluate`.
/// Classes are matched by name, and those that the dataset lacks are left out. With `fold`, every
/// box is of its first class. With `earlier`, the detector gets each image's reference from there.
FIRESIGHT_API std::vector<Prediction> predict(const Detector& detector, const Dataset& data,
                                              const ImageLoader& load_image,
                                              const ProgressCallback& progress = {},
                                              bool fold = false,
                                              const EarlierFrames* earlier = nullptr);

}  // namespace firesight
