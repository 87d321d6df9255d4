/// What is wrong with datasets, and what leaks between them.
///
/// An image that the loader throws an Error for becomes a Problem. Any thread may call these
/// functions.
#pragma once

#include <array>

#include "firesight/data/predict.hpp"

namespace firesight {

struct Problem {
  /// "missing image", "unreadable image", "wrong size", "box without area", "box outside the
  /// image", "repeated box", "repeated image" or "misspelt class".
  std::string kind;
  std::string file, detail;
};

struct SetSummary {
  std::string name;
  int64_t images = 0, empty_images = 0, boxes = 0, scenes = 0;
  std::map<std::string, int64_t> boxes_by_class;
  std::map<std::string, int64_t> image_sizes;  ///< By "WIDTHxHEIGHT".
  std::array<int64_t, 3> boxes_by_size{};      ///< Small, medium and large, as in COCO.
  Notes notes;
  std::vector<Problem> problems;
};

/// Images of the set `second` that the set `first` has too.
struct Leak {
  std::string first, second;
  /// "file": the same name, unless both can be read and look different. "video": the same scene, or
  /// the same video by name. "look": the same view in the pixels.
  std::string kind;
  std::vector<std::pair<std::string, std::string>> files;  ///< Of `second`, and its match.
};

struct DataCheck {
  std::vector<SetSummary> sets;
  std::vector<Leak> leaks;  ///< Only those with files.
};

/// A dataset with splits counts as one set for each. Without a loader, no image is opened.
FIRESIGHT_API DataCheck check_datasets(const std::vector<Dataset>& sets,
                                       const ImageLoader& load_image = {},
                                       const ProgressCallback& progress = {});

/// Changes with any file name, box or class name, but not when the folder moves.
FIRESIGHT_API std::string fingerprint(const std::vector<const Dataset*>& sets);

/// Changes with any picture's bytes and any label too. File names count, as they give scenes and
/// times. A missing picture counts as missing. Throws Error for one that cannot be read.
FIRESIGHT_API std::string content_digest(const std::vector<const Dataset*>& sets,
                                         const ProgressCallback& progress = {});

}  // namespace firesight
