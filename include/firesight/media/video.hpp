/// Reading video files and camera streams, and writing MP4. Link `firesight::media`.
/// The first use silences FFmpeg's log for the whole process, as it would print camera passwords.
///
/// A VideoWriter is for one thread at a time too. It throws what AtomicFile throws, and Error where
/// encoding fails.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "firesight/base/image.hpp"
#include "firesight/base/url.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct VideoFrame {
  int64_t index = 0;
  /// From the first frame, by the video's own timestamps. It increases from one good frame to the
  /// next, also where those start again or leap.
  double seconds = 0;
  Image image;        ///< As a player shows it: upright, and in sRGB. Empty where `error` is set.
  std::string error;  ///< Set for a damaged frame and for those that are built on it.
};

/// The way to a video, where another library goes a part of it. `open_video` makes these.
struct VideoRoute {
  std::string source;  ///< The file or URL that FFmpeg opens.
  /// If set, it gives each frame as a JPEG file, and nothing at the end. `source` is not opened.
  std::function<std::optional<std::string>()> next_jpeg{};
  std::string server{};            ///< The real host and port, where `source` leads into a tunnel.
  std::shared_ptr<void> tunnel{};  ///< It is kept for as long as the video is read.
};

/// Errors give the cause, but not the source, whose URL may hold a password. For one thread at a
/// time.
class FIRESIGHT_API VideoReader {
 public:
  /// `source` is a file, or an http(s), rtsp or rtmp(s) URL. For rtsps or a pinned certificate, use
  /// `open_video`. Throws LoginError for a refused login, and otherwise Error.
  explicit VideoReader(const std::string& source, const NetworkOptions& options = {});
  VideoReader(VideoRoute route, const NetworkOptions& options);
  VideoReader(VideoReader&&) noexcept;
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
