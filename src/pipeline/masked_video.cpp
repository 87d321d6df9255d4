// A video or a folder of frames, paired with a folder of masks.
#include <cstring>

#include "base/fail.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/media/video.hpp"
#include "pipeline/sources.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

/// With "2.png" before "10.png".
std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const Source& source : list_sources({folder}, {}, {}).sources) {
    if (source.kind == Source::Kind::kUnreadable) fail("{}", source.error);
    if (source.kind != Source::Kind::kPicture) fail("{}: not a picture", redact(source.location));
    paths.emplace_back(source.location);
  }
  std::ranges::sort(paths, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return paths;
}

class MaskedVideo {
 public:
  MaskedVideo(const fs::path& frames, const fs::path& masks)
      : name_(redact(frames.string())), masks_(pictures_in(masks)) {
    std::error_code ignored;
    if (!fs::is_directory(frames, ignored)) {
      naming(name_, [&] { video_.emplace(frames); });
      return;
    }
    frames_ = pictures_in(frames);
    if (frames_.size() != masks_.size())
      fail("{}: it has {} frames, but there are {} masks", name_, frames_.size(), masks_.size());
  }

  std::optional<MaskedFrame> next() {
    const std::optional<Image> image =
        video_ ? naming(name_, [&] { return next_of_video(); }) : next_of_folder();
    if (!image) return std::nullopt;
    const fs::path& path = masks_[done_++];
    const Mask mask = Mask::from_picture(read_image(path));
    if (mask.size() != image->size()) {
      fail("{}: it is {} x {} pixels, but its frame is {} x {}", path.string(), mask.size().width,
           mask.size().height, image->size().width, image->size().height);
    }
    return MaskedFrame{*image, mask};
  }

  [[nodiscard]] double fps() const {
    return seconds_ > 0 ? static_cast<double>(done_ - 1) / seconds_ : 0;
  }

 private:
  [[nodiscard]] std::optional<Image> next_of_folder() const {
    return done_ < frames_.size() ? std::optional(read_image(frames_[done_])) : std::nullopt;
  }

  std::optional<Image> next_of_video() {
    const std::optional<VideoFrame> frame = video_->next();
    if (frame.has_value() != (done_ < masks_.size())) {
      fail("it has {} frames than the {} masks", frame ? "more" : "fewer", masks_.size());
    }
    if (!frame) return std::nullopt;
    if (!frame->error.empty()) fail("frame {}: {}", frame->index, frame->error);
    seconds_ = frame->seconds;
    return frame->image;
  }

  std::string name_;
  std::vector<fs::path> masks_, frames_;
  std::optional<VideoReader> video_;
  size_t done_ = 0;
  double seconds_ = 0;
};

}  // namespace

FlameReport evaluate_flame(const fs::path& frames, const fs::path& masks,
                           const FlameOptions& options, const ProgressCallback& progress) {
  MaskedVideo video(frames, masks);
  FlameReport report = evaluate_flame([&] { return video.next(); }, options, progress);
  report.fps = video.fps();
  return report;
}

Image first_frame(const std::string& source) {
  const Source first = list_sources({source}, {}, {}).sources.front();
  if (first.kind == Source::Kind::kUnreadable) fail("{}", first.error);
  if (first.kind != Source::Kind::kVideo) return read_picture(fs::path(first.location));
  return naming(first.location, [&] {
    const VideoFrame frame = VideoReader(first.location).next().value();
    if (!frame.error.empty()) fail("frame 0: {}", frame.error);
    return frame.image;
  });
}

}  // namespace firesight
