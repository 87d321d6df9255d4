// Work on datasets that needs pictures or video to be decoded.
#include "base/fail.hpp"
#include "firesight/base/perceptual_hash.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/data/predict.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/media/video.hpp"
#include "firesight/pipeline/open_video.hpp"
#include "pipeline/sources.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

void extract_from(const Source& source, const std::string& stem, const fs::path& folder,
                  const ExtractOptions& options, ExtractSummary& summary,
                  const ProgressCallback& progress) {
  VideoReader video = open_video(source.location);
  std::optional<PerceptualHash> last;
  double next_time = 0;
  while (const std::optional<VideoFrame> frame = video.next(/*pixels=*/false)) {
    if (progress) progress({"extract", frame->index, video.estimated_frames(), {}});
    ++summary.frames;
    summary.damaged += frame->error.empty() ? 0 : 1;
    if (!frame->error.empty() || (last && frame->seconds < next_time)) continue;
    next_time = frame->seconds + options.every_seconds - 1e-6;
    const Image pixels = video.pixels();
    const PerceptualHash look(pixels);
    if (last && look.change(*last) < options.min_change) {
      ++summary.repeats;
      continue;
    }
    last = look;
    write_image(folder / fmt::format("{}_FR-{:06}.jpg", stem, frame->index), pixels);
    ++summary.written;
  }
}

}  // namespace

void write_collage(const Dataset& data, const LabelledImage& image, const fs::path& path) {
  write_image(path, load_labelled_image(data, image, read_image));
}

ExtractSummary extract_frames(const std::vector<std::string>& videos, const fs::path& folder,
                              const ExtractOptions& options, const ProgressCallback& progress) {
  check_range("every_seconds", options.every_seconds, 0, 1e9);
  check_range("min_change", options.min_change, 0, 255);
  const SourceList list = list_sources(videos, {}, progress);
  ExtractSummary summary;
  write_folder(folder, [&](const fs::path& staging) {
    std::set<std::string> stems;
    for (const Source& source : list.sources) {
      if (source.kind == Source::Kind::kPicture) continue;
      if (source.kind == Source::Kind::kUnreadable) {
        summary.errors.push_back(remove_secrets(source.error));
        continue;
      }
      if (source.kind == Source::Kind::kUrl)
        fail<UsageError>("frames come from video files, not from URLs");
      const std::string name = fs::path(source.location).stem().string().substr(0, 200);
      std::string stem = name;
      for (int copy = 2; !stems.insert(stem).second; ++copy)
        stem = fmt::format("{}-{}", name, copy);
      try {
        extract_from(source, stem, staging, options, summary, progress);
      } catch (const Error& error) {
        summary.errors.push_back(
            remove_secrets(fmt::format("{}: {}", source.location, error.what())));
      }
    }
    if (summary.written == 0)
      fail("{}",
           summary.errors.empty() ? "there is no video among the sources" : summary.errors.front());
  });
  return summary;
}

FireTime time_sequence(const Detector& detector, const fs::path& folder,
                       std::optional<float> threshold, const ProgressCallback& progress) {
  FireTime fire{(folder / "").parent_path().filename(), {}, 0};
  const auto add = [&](const FrameResult& result) {
    if (!result.error.empty()) fail("{}", result.error);
    const double minutes =
        parse_frame_name(result.source).value().seconds_from_ignition.value() / 60;
    if (result.detections.empty()) return;
    if (minutes < 0) ++*fire.false_alarms;
    if (minutes >= 0) fire.minutes = std::min(minutes, fire.minutes.value_or(minutes));
  };
  const std::vector<fs::path> frames = fire_frames(folder);
  scan(detector, {frames.begin(), frames.end()}, {.threshold = threshold}, add, progress);
  return fire;
}

}  // namespace firesight
