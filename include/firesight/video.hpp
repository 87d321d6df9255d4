/// Reading video files and camera streams, and writing MP4. Link `firesight::media`.
/// The first use silences FFmpeg's log for the whole process, as it would print camera passwords.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "firesight/export.hpp"
#include "firesight/image.hpp"
#include "firesight/url.hpp"

namespace firesight {

struct VideoFrame {
  int64_t index = 0;
  double seconds = 0;  ///< From the first frame, by the video's own timestamps.
  Image image;         ///< Upright. Empty where `error` is set.
  std::string error;   ///< Set for a damaged frame and for those that are built on it.
};

/// Errors give the cause, but not the source, whose URL may hold a password.
class FIRESIGHT_API VideoReader {
 public:
  /// `source` is a file, or an http(s), rtsp(s) or rtmp(s) URL.
  explicit VideoReader(const std::string& source, const NetworkOptions& options = {});
  ~VideoReader();

  /// Nothing at the end. Throws Error where a file is cut short or a stream falls silent.
  /// Without `pixels` the frame is only decoded, which is faster, and `pixels()` may convert it.
  std::optional<VideoFrame> next(bool pixels = true);
  /// Of the frame that `next` has just given without an error.
  [[nodiscard]] Image pixels();
  /// From the file's header, for progress only; 0 where unknown.
  [[nodiscard]] int64_t estimated_frames() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether a file that starts with these bytes (a few thousand are enough) is a video.
FIRESIGHT_API bool looks_like_video(std::string_view head);

/// H.264 in MP4. The file appears on `finish`. Frames are scaled to the size of the first.
class FIRESIGHT_API VideoWriter {
 public:
  VideoWriter(const std::filesystem::path& path, Size size);
  ~VideoWriter();

  void write(const ImageView& frame, double seconds);
  /// With `partial`, the video is kept as NAME.partial.mp4.
  void finish(bool partial = false);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace firesight
