// A camera on disk: a video file, or a folder that pictures arrive in.
#include <deque>
#include <map>

#include "core/fail.hpp"
#include "core/wait.hpp"
#include "firesight/file.hpp"
#include "firesight/image_io.hpp"
#include "firesight/sequence.hpp"
#include "firesight/url.hpp"
#include "firesight/video.hpp"
#include "pipeline/watching/sources.hpp"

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

double time_of(const fs::path& path, double written) {
  const std::optional<FrameName> name = parse_frame_name(path.filename());
  return name ? name->time : written;
}

class VideoSource final : public FrameSource {
 public:
  VideoSource(fs::path path, double interval)
      : path_(std::move(path)),
        step_(std::min(interval, 1.0)),
        start_(time_of(path_, written_at(path_).value_or(0))) {}

  [[nodiscard]] bool live() const override { return false; }
  [[nodiscard]] bool ended() const override { return ended_; }
  void skip_to(double time) override { due_ = time - start_ + step_ - kSlack; }

  std::optional<Frame> read(const std::stop_token& stop) override {
    ended_ = true;
    std::optional<VideoFrame> frame;
    try {
      if (!video_) video_.emplace(path_);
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

  fs::path path_;
  double step_, start_, due_ = 0;
  std::optional<VideoReader> video_;
  bool ended_ = false;
};

class FolderSource final : public FrameSource {
 public:
  explicit FolderSource(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool live() const override { return false; }
  void skip_to(double time) override { searched_until_ = time; }

  std::optional<Frame> read(const std::stop_token& stop) override {
    if (queue_.empty()) list();
    if (queue_.empty()) return {};
    const auto [time, path] = queue_.front();
    queue_.pop_front();
    // An upload may be under way.
    constexpr double kSettleSeconds = 0.5;
    const double age = wall_seconds() - known_.at(path);
    if (age >= 0 && age < kSettleSeconds) wait_seconds(kSettleSeconds - age, stop);
    try {
      return encoded_frame(read_file(path, kMaxImageBytes), time, path.filename());
    } catch (const Error& error) {
      fail<UndecodableError>("{}", error.what());
    }
  }

 private:
  /// A file that is written again is new: some cameras keep one name.
  void list() {
    std::map<fs::path, double> present;
    for (const fs::path& path : pictures_in(folder_)) {
      const std::optional<double> written = written_at(path);
      if (!written) continue;
      present[path] = *written;
      const auto known = known_.find(path);
      if (known != known_.end() && known->second == *written) continue;
      const double time = time_of(path, *written);
      if (time > searched_until_) queue_.emplace_back(time, path);
    }
    known_ = std::move(present);
    searched_until_ = -HUGE_VAL;  // from now on, a camera's clock may go back
    std::ranges::sort(queue_);
  }

  fs::path folder_;
  double searched_until_ = -HUGE_VAL;
  std::map<fs::path, double> known_;
  std::deque<std::pair<double, fs::path>> queue_;
};

}  // namespace

std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry->path().filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (has_picture_name(entry->path())) {
      paths.push_back(entry->path());
    }
  }
  if (error) fail("cannot read the folder: {}", error.message());
  return paths;
}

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
  if (is_url(source)) return network_source(source, camera);
  std::error_code ignored;
  return std::filesystem::is_directory(source, ignored) ? folder_source(source)
                                                        : video_source(source, camera);
}

std::shared_ptr<FrameSource> video_source(const fs::path& path, const Camera& camera) {
  return std::make_shared<VideoSource>(path, camera.interval_seconds);
}

std::shared_ptr<FrameSource> folder_source(const fs::path& path) {
  return std::make_shared<FolderSource>(path);
}

}  // namespace firesight
