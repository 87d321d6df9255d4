/// From files, folders, video and URLs to boxes: where decoding meets a detector.
/// Link `firesight::pipeline`.
///
/// What cannot be read or written throws Error, naming it, unless a function says otherwise.
/// Options out of range throw UsageError. Threads may call these functions at once, with one
/// detector.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "firesight/base/url.hpp"
#include "firesight/data/results.hpp"
#include "firesight/detection_times.hpp"
#include "firesight/detector.hpp"
#include "firesight/export.hpp"
#include "firesight/flame_evaluation.hpp"

namespace firesight {

/// The bytes of a picture file.
struct Encoded {
  std::string_view bytes;
};

/// One picture: a file or http(s) URL, a file's bytes, or pixels.
using Picture = std::variant<std::filesystem::path, Encoded, ImageView>;

/// At full size, as `read_image` gives it. `progress` is called during a download.
FIRESIGHT_API Image read_picture(const Picture& picture, const ProgressCallback& progress = {});

/// Decodes no more detail than the detector will use; boxes are in pixels of the full picture.
/// `reference` takes the place of `options.reference`.
FIRESIGHT_API Detections detect(const Detector& detector, const Picture& picture,
                                const DetectOptions& options = {},
                                const std::optional<Picture>& reference = {});

/// The same for many pictures, several at a time. The first unreadable one throws.
FIRESIGHT_API std::vector<Detections> detect_all(const Detector& detector,
                                                 const std::vector<Picture>& pictures,
                                                 const DetectOptions& options = {});

struct ScanOptions {
  std::optional<float> threshold{};  ///< As in DetectOptions.
  int tile = 0;                      ///< As in DetectOptions.
  double timeout_seconds = NetworkOptions{}.timeout_seconds;

  std::filesystem::path jsonl{};  ///< Where to write JSON Lines.
  /// Where to write COCO results. Without a `threshold` they go down to kScoringThreshold, as AP
  /// needs, while all else has the boxes at the detector's own.
  std::filesystem::path coco{};
  std::filesystem::path annotations{};  ///< The COCO file whose ids those results take.
  std::filesystem::path draw{};         ///< The folder for annotated pictures and video.
  std::filesystem::path csv{};          ///< Where to write a row for each frame.
};

struct ScanSummary {
  int64_t frames = 0;   ///< Pictures and video frames that were searched.
  int64_t flagged = 0;  ///< Those of them that have a box.
  int64_t boxes = 0;
  int64_t errors = 0;
  int64_t skipped = 0;     ///< Files in folders that are hidden, or neither pictures nor video.
  int64_t thumbnails = 0;  ///< Files in folders that were left out as thumbnails (folder.hpp).
};

/// Searches files, folders (at any depth, in order of name), video and URLs, in memory that does
/// not grow with their number. What cannot be read becomes a result with an error, and the rest is
/// still done. Callbacks run on the calling thread, in order.
///
/// Output files appear when complete. They pass `check_outputs` before anything is searched. After
/// a cancellation, what was done is kept as NAME.partial.EXT.
FIRESIGHT_API ScanSummary scan(const Detector& detector, const std::vector<std::string>& sources,
                               const ScanOptions& options = {},
                               const std::function<void(const FrameResult&)>& on_result = {},
                               const ProgressCallback& progress = {});

/// Searches the files and URLs that it is given, as `scan` would at that threshold, and gives each
/// result to its last argument, in order.
using RemoteSearch = std::function<void(const std::vector<std::string>&, std::optional<float>,
                                        const std::function<void(const FrameResult&)>&)>;

/// `scan`, with the searching left to other processes or machines. It cannot draw.
FIRESIGHT_API ScanSummary scan_remotely(
    const Detector& detector, const std::vector<std::string>& sources, const ScanOptions& options,
    const RemoteSearch& search, const std::function<void(const FrameResult&)>& on_result = {},
    const ProgressCallback& progress = {});

/// A picture, or the first frame of a video file or of a folder.
FIRESIGHT_API Image first_frame(const std::string& source);

/// The flame protocol on a video or a folder of frames, with a folder that has a mask for each.
/// Files pair up in order of name, with numbers by their value.
FIRESIGHT_API FlameReport evaluate_flame(const std::filesystem::path& frames,
                                         const std::filesystem::path& masks,
                                         const FlameOptions& options = {},
                                         const ProgressCallback& progress = {});

/// The CollageWriter for `save_dataset`.
FIRESIGHT_API void write_collage(const Dataset& data, const LabelledImage& image,
                                 const std::filesystem::path& path);

struct ExtractOptions {
  double every_seconds = 1;  ///< At most one frame in this time.
  /// A frame is a repeat unless it differs by this much from the last one written
  /// (PerceptualHash::change).
  double min_change = 8;
};

struct ExtractSummary {
  int64_t frames = 0, written = 0, repeats = 0, damaged = 0;
  std::vector<std::string> errors;  ///< Videos that could not be read to their end.
};

/// Writes frames of video files, and of those in folders, into a new folder as NAME_FR-NUMBER.jpg.
FIRESIGHT_API ExtractSummary extract_frames(const std::vector<std::string>& videos,
                                            const std::filesystem::path& folder,
                                            const ExtractOptions& options = {},
                                            const ProgressCallback& progress = {});

/// For a folder of frames whose names end in their seconds from ignition, as FIgLib's do: the first
/// frame from ignition on that has a box, wherever it lies, and how many before it have one.
FIRESIGHT_API FireTime time_sequence(const Detector& detector, const std::filesystem::path& folder,
                                     std::optional<float> threshold = {},
                                     const ProgressCallback& progress = {});

}  // namespace firesight
