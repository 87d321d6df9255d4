/// Detection results, and their files. docs/detect.md describes the formats.
///
/// A writer is for one thread at a time. It throws what AtomicFile throws, and Error for a source
/// that it does not know. Any thread may call the other functions.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "firesight/base/file.hpp"
#include "firesight/data/dataset.hpp"
#include "firesight/detector.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// One picture or video frame. With an error, nothing is known about smoke in it.
struct FrameResult {
  std::string source;             ///< A path, or a URL without its secrets.
  int64_t frame = 0;              ///< Counts a video's frames; 0 for a picture.
  std::optional<double> seconds;  ///< A video frame's time.
  Size size;
  Detections detections;
  std::string error;  ///< Names the source and the cause. Empty when the frame was searched.
  std::optional<double> area_ratio{};  ///< From a FlameDetector: the share of flame pixels.
};

/// One line of a JSON Lines file, with its line end.
FIRESIGHT_API std::string to_jsonl(const FrameResult& result,
                                   const std::vector<std::string>& class_names);

/// The first line of a CSV file, and one frame's line. Text that a spreadsheet would take for a
/// formula gets an apostrophe before it.
FIRESIGHT_API std::string csv_header();
FIRESIGHT_API std::string to_csv(const FrameResult& result);

/// Writes a COCO results file as results come.
class FIRESIGHT_API CocoResultsWriter {
 public:
  /// With `truth`, ids are its own, found by file and class name. Without, images count from 1 and
  /// categories keep the ids that the detector was trained with.
  CocoResultsWriter(const std::filesystem::path& path, const DetectorInfo& detector,
                    const Dataset* truth = nullptr);

  /// Whether `source` can be given an id.
  [[nodiscard]] bool knows(const std::string& source) const;
  void add(const FrameResult& result);
  /// With `partial`, the results are kept as NAME.partial.EXT.
  void finish(bool partial = false);

 private:
  [[nodiscard]] std::optional<ImageId> id_of(const std::string& source) const;

  AtomicFile file_;
  std::vector<std::optional<int64_t>> category_ids_;
  std::optional<std::map<std::string, ImageId>> image_ids_;
  int64_t images_ = 0, rows_ = 0;
};

}  // namespace firesight
