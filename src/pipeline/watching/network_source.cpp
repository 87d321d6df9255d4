// A camera at a URL: snapshots, or a stream.
#include "core/fail.hpp"
#include "core/wait.hpp"
#include "firesight/video.hpp"
#include "pipeline/picture.hpp"
#include "pipeline/watching/sources.hpp"

namespace firesight {
namespace {

/// With a longer interval, a stream is opened for each frame, which spares decoding all the others.
constexpr double kStayConnectedSeconds = 10;

class NetworkSource final : public FrameSource {
 public:
  NetworkSource(std::string url, const Camera& camera)
      : url_(std::move(url)),
        timeout_(camera.timeout_seconds),
        stays_(camera.interval_seconds < kStayConnectedSeconds) {}

  std::optional<Frame> read(const std::stop_token& stop) override {
    const NetworkOptions network{timeout_, stop};
    if (!stream_) {
      if (auto bytes = download_picture(url_, network, timeout_))
        return encoded_frame(std::move(*bytes), wall_seconds());
      try {
        stream_.emplace(url_, network);
      } catch (const Error& error) {
        if (is_http_url(url_)) fail<UndecodableError>("{}", error.what());  // it has just answered
        throw;
      }
    }
    // Frames that are built on a damaged one, or on one from before we came, end at a key frame.
    const double deadline = steady_seconds() + timeout_;
    VideoFrame frame = next(/*pixels=*/true);
    while (!frame.error.empty() && steady_seconds() < deadline) frame = next(/*pixels=*/true);
    if (!stays_ || !frame.error.empty()) stream_.reset();
    if (!frame.error.empty()) fail<UndecodableError>("{}", frame.error);
    return Frame::of(frame.image, wall_seconds());
  }

  /// Reads on, so that the next frame is the newest and not the next in some buffer.
  void idle(double seconds, const std::stop_token& stop) override {
    const double until = steady_seconds() + seconds;
    while (stream_ && steady_seconds() < until) next(/*pixels=*/false);
    FrameSource::idle(until - steady_seconds(), stop);
    if (stop.stop_requested()) stream_.reset();
  }

 private:
  VideoFrame next(bool pixels) {
    try {
      std::optional<VideoFrame> frame = stream_->next(pixels);
      if (!frame) fail("the stream ended");
      return std::move(*frame);
    } catch (const Error&) {
      stream_.reset();
      throw;
    }
  }

  std::string url_;
  double timeout_;
  bool stays_;
  std::optional<VideoReader> stream_;
};

}  // namespace

std::shared_ptr<FrameSource> network_source(const std::string& url, const Camera& camera) {
  return std::make_shared<NetworkSource>(url, camera);
}

}  // namespace firesight
