// Opens a camera's source, and reads the one that is a video file.
#include "base/digest.hpp"
#include "base/json.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/url.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/media/video.hpp"
#include "pipeline/cameras/file_times.hpp"
#include "pipeline/cameras/frame_sources.hpp"
#include "pipeline/cameras/read_slots.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

/// When it was last written, in seconds since 1970. Nothing if it is gone.
std::optional<double> written_at(const fs::path& path) {
  std::error_code error;
  const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(path, error));
  if (error) return {};
  return std::chrono::duration<double>(time.time_since_epoch()).count();
}

class VideoSource final : public FrameSource {
 public:
  VideoSource(fs::path path, const Camera& camera)
      : path_(std::move(path)),
        step_(std::min(camera.interval_seconds, 1.0)),
        start_(FrameTimes(camera.timezone).of(path_, written_at(path_).value_or(0))) {}

  [[nodiscard]] bool live() const override { return false; }
  [[nodiscard]] bool ended() const override { return ended_; }
  void skip_to(double time) override { due_ = time - start_ + step_ - kSlack; }

  [[nodiscard]] std::string position() const override {
    return dump_json(Json{{"video", identity_}, {"due", due_}});
  }

  void resume(const std::string& position) override { resumed_ = parse_json(position); }

  std::optional<Frame> read(const std::stop_token& stop) override {
    ended_ = true;
    std::optional<VideoFrame> frame;
    try {
      if (!video_) open();
      while ((frame = video_->next(/*pixels=*/false)) && frame->seconds < due_ &&
             !stop.stop_requested()) {
      }
    } catch (const Error& error) {
      fail<UndecodableError>("{}", error.what());
    }
    ended_ = !frame;
    if (!frame || frame->seconds < due_) return {};
    due_ = frame->seconds + step_ - kSlack;
    if (!frame->error.empty()) fail<UndecodableError>("frame {}: {}", frame->index, frame->error);
    return Frame::of(video_->pixels(), start_ + frame->seconds);
  }

 private:
  static constexpr double kSlack = 1e-3;

  /// A recording that has grown is the same one, and another under the same name is not.
  void open() {
    video_.emplace(path_);
    identity_ = digest(read_head(path_, int64_t{1} << 18));
    if (resumed_.contains("video") && resumed_["video"] == identity_)
      due_ = with_json_errors([&] { return resumed_.at("due").get<double>(); });
  }

  fs::path path_;
  double step_, start_, due_ = 0;
  std::string identity_;
  Json resumed_;
  std::optional<VideoReader> video_;
  bool ended_ = false;
};

}  // namespace

Image read_view_picture(const fs::path& path) { return read_image(path); }

Frame encoded_frame(std::string bytes, double time, const std::string& name) {
  bytes.shrink_to_fit();
  return {time,
          [name, file = std::make_shared<const std::string>(std::move(bytes))](const auto& needed) {
            const auto decode = [&] { return decode_image(*file, needed); };
            const DecodedImage image = name.empty() ? decode() : naming(name, decode);
            return Frame::Pixels{image.pixels, image.full_size};
          }};
}

std::shared_ptr<FrameSource> open_source(const std::string& source, const Camera& camera) {
  if (is_url(source)) return with_read_slots(network_source(source, camera));
  std::error_code ignored;
  return std::filesystem::is_directory(source, ignored) ? folder_source(source, camera)
                                                        : video_source(source, camera);
}

std::shared_ptr<FrameSource> video_source(const fs::path& path, const Camera& camera) {
  return std::make_shared<VideoSource>(path, camera);
}

}  // namespace firesight
