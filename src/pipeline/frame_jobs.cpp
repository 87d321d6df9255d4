#include "pipeline/frame_jobs.hpp"

#include "base/fail.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/data/predict.hpp"
#include "firesight/media/draw.hpp"
#include "firesight/pipeline/open_video.hpp"

namespace firesight {
namespace {

SearchedFrame blank(const Source& source, int64_t frame = 0, std::optional<double> seconds = {}) {
  return {{redact(source.location), frame, seconds, {}, {}, {}}, &source, {}};
}

FrameJobs::Job failure(SearchedFrame frame, std::string_view error) {
  frame.result.error = remove_secrets(error);
  return [frame = std::move(frame)] { return frame; };
}

}  // namespace

std::optional<float> scoring_threshold(const Detector& detector, const ScanOptions& options) {
  if (options.coco.empty() || options.threshold || detector.info().threshold <= kScoringThreshold)
    return std::nullopt;
  return kScoringThreshold;
}

FrameJobs::FrameJobs(const Detector& detector, const std::vector<Source>& sources,
                     const ScanOptions& options, ThreadPlan plan)
    : detector_(detector),
      next_(sources.begin()),
      end_(sources.end()),
      options_(options),
      plan_(plan),
      total_(std::ssize(sources)) {}

FrameJobs::Job FrameJobs::next(const std::stop_token& stop) {
  while (video_ || next_ != end_) {
    try {
      if (Job job = video_ ? next_frame(stop) : open(stop)) return job;
    } catch (const Error& error) {
      video_.reset();
      const SearchedFrame frame = blank(*current_, frames_);
      return failure(frame, fmt::format("{}: {}", frame.result.source, error.what()));
    }
  }
  return {};
}

FrameJobs::Job FrameJobs::open(const std::stop_token& stop) {
  const Source& source = *next_++;
  current_ = &source;
  frames_ = 0;
  references_ = {};
  if (source.kind == Source::Kind::kUnreadable) return failure(blank(source), source.error);
  const NetworkOptions network{options_.timeout_seconds, stop};
  std::optional<std::string> body = download_picture(source.location, network);
  if (body || source.kind == Source::Kind::kPicture) {
    return [this, &source, stop, body = std::move(body)] {
      return search_picture(source, body, stop);
    };
  }
  const int64_t frames = video_.emplace(open_video(source.location, network)).estimated_frames();
  if (frames == 0) endless_ = true;
  total_ += frames - 1;
  return {};
}

FrameJobs::Job FrameJobs::next_frame(const std::stop_token& stop) {
  const std::optional<VideoFrame> frame = video_.value().next();
  if (!frame) {
    video_.reset();
    return {};
  }
  ++frames_;
  const SearchedFrame start = blank(*current_, frame->index, frame->seconds);
  if (!frame->error.empty()) {
    return failure(
        start, fmt::format("{}: frame {}: {}", start.result.source, frame->index, frame->error));
  }
  const auto reference = detector_.info().takes_reference ? next_reference(*frame) : std::nullopt;
  return [this, stop, searched = start, image = frame->image, reference]() mutable {
    searched.result.size = image.size();
    if (!options_.draw.empty()) searched.drawn = Image(image.view());
    search(image, reference, searched.drawn, stop, searched);
    return std::move(searched);
  };
}

std::optional<Image> FrameJobs::next_reference(const VideoFrame& frame) {
  const KeptFrame now{frame.image, detail_pyramid(frame.image)};
  const KeptFrame* kept = references_.reference(frame.seconds);
  std::optional<Image> reference;
  if (kept != nullptr && align(*now.detail, *kept->detail).same_view) reference = kept->image;
  if (!reference) references_ = {};
  references_.add(frame.seconds, now);
  return reference;
}

SearchedFrame FrameJobs::search_picture(const Source& source,
                                        const std::optional<std::string>& downloaded,
                                        const std::stop_token& stop) const {
  SearchedFrame searched = blank(source);
  FrameResult& result = searched.result;
  const DetectOptions options = detect_options(stop);
  LargePictureTurn turn;
  DecodedImage image;
  Image canvas;
  try {
    const std::string bytes = downloaded ? *downloaded : read_file(source.location, kMaxImageBytes);
    naming(result.source, [&] {
      image = decode_for(detector_, bytes, options, turn);
      // Decoded again rather than searched at full size, so that drawing changes no box.
      const bool again = !options_.draw.empty() && image.pixels.size() != image.full_size;
      canvas = again ? decode_image(bytes).pixels : image.pixels;
    });
  } catch (const Error& error) {
    result.error = remove_secrets(error.what());
    return searched;
  }
  result.size = image.full_size;
  search(image.pixels, {}, canvas, stop, searched);
  if (!options_.draw.empty())
    write_image(source.drawing_in(options_.draw, false), canvas, OutputKind::kDrawing);
  return searched;
}

void FrameJobs::search(const ImageView& pixels, const std::optional<ImageView>& reference,
                       Image& canvas, const std::stop_token& stop, SearchedFrame& searched) const {
  FrameResult& result = searched.result;
  const bool drawing = !options_.draw.empty();
  const std::optional<float> low = scoring_threshold(detector_, options_);
  if (const auto* flame = dynamic_cast<const FlameDetector*>(&detector_)) {
    const FlameResult found = flame->find(pixels, options_.threshold);
    result.detections = found.regions;
    if (low) searched.scored = flame->find(pixels, low).regions;
    result.area_ratio = found.mask.area_ratio();
    if (drawing) tint(canvas, found.mask);
  } else {
    DetectOptions options = detect_options(stop);
    options.reference = reference;
    const auto at = [&](std::optional<float> threshold) {
      options.threshold = threshold;
      return detect_reduced(detector_, pixels, result.size, options);
    };
    if (low) searched.scored = at(low);
    // Weak boxes shift strong ones, by voting and across tiles, so those take a search of their
    // own.
    const auto strong = [&](const Detection& box) {
      return box.score >= detector_.info().threshold;
    };
    if (!searched.scored || std::ranges::any_of(*searched.scored, strong))
      result.detections = at(options_.threshold);
  }
  if (drawing) draw(canvas, result.detections, detector_.class_names());
}

DetectOptions FrameJobs::detect_options(const std::stop_token& stop) const {
  return for_worker({.threshold = options_.threshold, .tile = options_.tile}, plan_, stop);
}

}  // namespace firesight
