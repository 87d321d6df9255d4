// A camera at a URL: snapshots, or a stream.
#include "base/fail.hpp"
#include "base/wait.hpp"
#include "firesight/base/login.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/pipeline/open_video.hpp"
#include "net/login_guard.hpp"
#include "net/mjpeg.hpp"
#include "pipeline/cameras/frame_sources.hpp"
#include "pipeline/download.hpp"

namespace firesight {
namespace {

/// With a longer interval, a stream is opened for each frame, which spares decoding all the others.
constexpr double kStayConnectedSeconds = 10;

class NetworkSource final : public FrameSource {
 public:
  NetworkSource(std::string url, const Camera& camera)
      : url_(std::move(url)),
        certificate_(camera.certificate),
        timeout_(camera.timeout_seconds),
        stays_(camera.interval_seconds < kStayConnectedSeconds),
        login_(url_, {.retry_seconds = camera.interval_seconds, .wait_seconds = timeout_ / 2}) {
    check_certificate(certificate_, url_);
    add_secrets_of(url_);
    add_secret_path(url_);
  }

  std::optional<Frame> read(const std::stop_token& stop) override {
    std::optional<std::string> picture;
    if (!connected()) login_.attempt([&] { picture = connect(stop); }, stop);
    Frame frame = video_ ? whole_video_frame()
                         : encoded_frame(mjpeg_ ? next(*mjpeg_) : std::move(*picture), 0);
    frame.time = wall_seconds();
    if (!stays_) disconnect();
    return frame;
  }

  /// Reads on, so that the next frame is the newest and not the next in some buffer.
  void idle(double seconds, const std::stop_token& stop) override {
    const double until = steady_seconds() + seconds;
    while (video_ && steady_seconds() < until) next(*video_, /*pixels=*/false);
    while (mjpeg_ && steady_seconds() < until) next(*mjpeg_);
    FrameSource::idle(until - steady_seconds(), stop);
    if (stop.stop_requested()) disconnect();
  }

 private:
  [[nodiscard]] bool connected() const { return video_ || mjpeg_; }

  void disconnect() {
    video_.reset();
    mjpeg_.reset();
  }

  /// Gives a snapshot, or else opens a stream.
  std::optional<std::string> connect(const std::stop_token& stop) {
    const NetworkOptions network{timeout_, stop, certificate_};
    if (is_http_url(url_)) {
      HttpStream stream(url_, network);
      if (MjpegStream::is_at(stream)) {
        mjpeg_.emplace(std::move(stream), timeout_);
        return std::nullopt;
      }
      if (auto picture = receive_picture(stream, timeout_)) return picture;
    }
    try {
      video_.emplace(open_video(url_, network));
    } catch (const LoginError&) {
      throw;
    } catch (const Error& error) {
      if (is_http_url(url_)) fail<UndecodableError>("{}", error.what());  // it has just answered
      throw;
    }
    return std::nullopt;
  }

  /// Frames that are built on a damaged one, or on one from before we came, end at a key frame.
  Frame whole_video_frame() {
    const double deadline = steady_seconds() + timeout_;
    VideoFrame frame = next(*video_, /*pixels=*/true);
    while (!frame.error.empty() && steady_seconds() < deadline)
      frame = next(*video_, /*pixels=*/true);
    if (frame.error.empty()) return Frame::of(frame.image, 0);
    disconnect();
    fail<UndecodableError>("{}, and no whole key frame came within timeout_seconds ({:g})",
                           frame.error, timeout_);
  }

  /// The stream's next item. Any fault ends the connection.
  template <class Stream, class... Arguments>
  auto next(Stream& stream, Arguments... arguments) ->
      typename decltype(stream.next())::value_type {
    try {
      auto item = stream.next(arguments...);
      if (!item) fail("the stream ended");
      return std::move(*item);
    } catch (const Error&) {
      disconnect();
      throw;
    }
  }

  std::string url_, certificate_;
  double timeout_;
  bool stays_;
  LoginGuard login_;
  std::optional<VideoReader> video_;
  std::optional<MjpegStream> mjpeg_;
};

}  // namespace

std::shared_ptr<FrameSource> network_source(const std::string& url, const Camera& camera) {
  return std::make_shared<NetworkSource>(url, camera);
}

}  // namespace firesight
