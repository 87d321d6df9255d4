// A stored sequence through the watcher's own source and analyzer.
#include "base/fail.hpp"
#include "firesight/base/url.hpp"
#include "firesight/data/sequence.hpp"
#include "pipeline/cameras/frame_sources.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr size_t kSureOfDates = 5;  // so many times in seconds hardly ever all read as dates

/// Sets the ignition, and gives the number of frames. File times do not survive copying, so a
/// replay does not trust them.
int64_t read_names(const fs::path& folder, Recording& recording) {
  const std::vector<fs::path> paths = naming(folder, [&] { return pictures_in(folder); });
  if (paths.empty()) fail("{}: it holds no pictures", folder.string());
  std::optional<FrameName> nearest;
  size_t two_readings = 0;
  for (const fs::path& path : paths) {
    const std::optional<FrameName> name = parse_frame_name(path.filename());
    if (!name) {
      fail(
          "{}: its name must end in its time, as in 1465065600_+00060.jpg or "
          "2016-06-04T20-40-00.jpg",
          path.string());
    }
    if (path.parent_path() != paths.front().parent_path() && name->seconds_from_ignition) {
      fail<UsageError>("{}: it holds several sequences; name each, as in {}", folder.string(),
                       (folder / "*/").string());
    }
    two_readings += name->other_time && !name->zoneless ? 1 : 0;
    const auto distance = [](const FrameName& each) {
      return std::abs(each.seconds_from_ignition.value_or(HUGE_VAL));
    };
    if (!nearest || distance(*name) < distance(*nearest)) nearest = name;
  }
  if (two_readings == paths.size() && paths.size() >= kSureOfDates) {
    fail(
        "{}: its names, such as {}, may be seconds since 1970 or YYMMDDhhmm; give the year in full",
        folder.string(), paths.front().filename().string());
  }
  if (nearest->seconds_from_ignition)
    recording.ignition = nearest->time - *nearest->seconds_from_ignition;
  return std::ssize(paths);
}

}  // namespace

Recording record(const Detector& detector, const fs::path& sequence, const Camera& camera,
                 const ProgressCallback& progress) {
  std::error_code ignored;
  if (is_url(sequence.string()))
    fail<UsageError>("a replay takes folders and video files, not URLs");
  if (!fs::exists(sequence, ignored))
    fail("{}: there is no such folder or file", sequence.string());
  const fs::path whole = (fs::absolute(sequence) / "").lexically_normal().parent_path();
  Recording recording{whole.filename(), detector.info().threshold, {}, {}};
  const int64_t total = fs::is_directory(sequence, ignored) ? read_names(sequence, recording) : 0;
  const std::shared_ptr<FrameSource> source = open_source(sequence, camera);
  Camera reading = camera;
  reading.read_picture = read_view_picture;
  FrameAnalyzer analyzer(detector, {.threshold = kRecordedScore, .tile = camera.tile},
                         reading.view_options());
  for (int64_t done = 0; !source->ended(); ++done) {
    if (progress) progress({"detect", done, total, recording.name});
    try {
      const std::optional<Frame> frame = source->read({});
      if (!frame) break;
      recording.observations.push_back(analyzer.look(*frame));
    } catch (const UndecodableError& error) {
      recording.errors.push_back(fmt::format("{}: {}", sequence.string(), error.what()));
    }
  }
  if (recording.observations.empty()) {
    fail("{}", recording.errors.empty() ? sequence.string() + ": it has no frames"
                                        : recording.errors.front());
  }
  // Frames that stop before the ignition show no fire.
  if (recording.ignition && recording.observations.back().time < *recording.ignition)
    recording.ignition.reset();
  return recording;
}

}  // namespace firesight
