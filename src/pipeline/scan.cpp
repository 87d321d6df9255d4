#include "base/fail.hpp"
#include "pipeline/frame_jobs.hpp"

namespace firesight {
namespace {

/// The files that are written in order of result.
class Outputs {
 public:
  Outputs(const Detector& detector, const std::vector<Source>& sources, const ScanOptions& options)
      : detector_(detector), options_(options) {
    if (!options.jsonl.empty()) jsonl_.emplace(options.jsonl, OutputKind::kDetections);
    if (!options.csv.empty())
      csv_.emplace(options.csv, OutputKind::kDetections).write(csv_header());
    if (options.coco.empty()) return;
    std::optional<Dataset> truth;
    if (!options.annotations.empty()) truth = load_dataset(options.annotations);
    coco_.emplace(options.coco, detector.info(), truth ? &*truth : nullptr);
    for (const Source& source : sources) {
      if (source.kind == Source::Kind::kUnreadable || coco_->knows(source.location)) continue;
      fail<UsageError>("{}: {} lists no such image", redact(source.location),
                       options.annotations.string());
    }
  }

  void add(const SearchedFrame& frame) {
    if (jsonl_) jsonl_->write(to_jsonl(frame.result, detector_.class_names()));
    if (csv_) csv_->write(to_csv(frame.result));
    if (coco_) {
      FrameResult scored = frame.result;
      if (frame.scored) scored.detections = *frame.scored;
      coco_->add(scored);
    }
    if (frame.source != filmed_) finish_video(/*partial=*/false);
    if (frame.drawn.size() == Size{}) return;
    filmed_ = frame.source;
    if (!video_) video_.emplace(filmed_->drawing_in(options_.draw, true), frame.drawn.size());
    video_->write(frame.drawn, frame.result.seconds.value_or(0));
  }

  void finish(bool partial) {
    if (jsonl_) jsonl_->commit(partial);
    if (csv_) csv_->commit(partial);
    if (coco_) coco_->finish(partial);
    finish_video(partial);
  }

 private:
  void finish_video(bool partial) {
    if (video_) video_->finish(partial);
    video_.reset();
  }

  const Detector& detector_;
  const ScanOptions& options_;
  std::optional<AtomicFile> jsonl_, csv_;
  std::optional<CocoResultsWriter> coco_;
  std::optional<VideoWriter> video_;
  const Source* filmed_ = nullptr;
};

void check(const ScanOptions& options) {
  DetectOptions{.threshold = options.threshold, .tile = options.tile}.check();
  check_range("timeout", options.timeout_seconds, 0.01, 1e6);
  if (!options.annotations.empty() && options.coco.empty()) {
    fail<UsageError>("annotations only give ids to COCO results; name a file for those too");
  }
}

void count(const FrameResult& result, ScanSummary& summary) {
  ++(result.error.empty() ? summary.frames : summary.errors);
  summary.flagged += result.detections.empty() ? 0 : 1;
  summary.boxes += std::ssize(result.detections);
}

using Take = std::function<void(const SearchedFrame&)>;

/// Lists the sources, has `search` give their frames, and writes the outputs.
ScanSummary scan_with(const Detector& detector, const std::vector<std::string>& sources,
                      const ScanOptions& options,
                      const std::function<void(const FrameResult&)>& on_result,
                      const ProgressCallback& progress,
                      const std::function<void(const std::vector<Source>&, const Take&)>& search) {
  check(options);
  const SourceList list = list_sources(sources, options, progress);
  Outputs outputs(detector, list.sources, options);
  ScanSummary summary{.skipped = list.skipped, .thumbnails = list.thumbnails};
  try {
    search(list.sources, [&](const SearchedFrame& frame) {
      outputs.add(frame);
      count(frame.result, summary);
      if (on_result) on_result(frame.result);
    });
  } catch (...) {
    if (summary.frames + summary.errors > 0) outputs.finish(/*partial=*/true);
    throw;
  }
  outputs.finish(/*partial=*/false);
  return summary;
}

}  // namespace

ScanSummary scan(const Detector& detector, const std::vector<std::string>& sources,
                 const ScanOptions& options,
                 const std::function<void(const FrameResult&)>& on_result,
                 const ProgressCallback& progress) {
  const auto search = [&](const std::vector<Source>& listed, const Take& take) {
    const bool countable = std::ranges::all_of(
        listed, [](const Source& source) { return source.kind == Source::Kind::kPicture; });
    const ThreadPlan plan(detector.info().threads, countable ? std::ssize(listed) : 0);
    FrameJobs jobs(detector, listed, options, plan);
    int64_t done = 0;
    const auto tick = [&] {
      if (progress) progress({"detect", done, jobs.estimated_total(), {}});
    };
    OrderedPool<SearchedFrame> pool(plan.workers,
                                    [&](const auto& stop) { return jobs.next(stop); });
    for (; const auto frame = pool.next(tick); ++done) take(*frame);
  };
  return scan_with(detector, sources, options, on_result, progress, search);
}

ScanSummary scan_remotely(const Detector& detector, const std::vector<std::string>& sources,
                          const ScanOptions& options, const RemoteSearch& search,
                          const std::function<void(const FrameResult&)>& on_result,
                          const ProgressCallback& progress) {
  if (!options.draw.empty()) fail<UsageError>("a search on other machines cannot draw");
  const auto hand_over = [&](const std::vector<Source>& listed, const Take& take) {
    std::vector<std::string> locations;
    std::ranges::transform(listed, std::back_inserter(locations), &Source::location);
    int64_t done = 0;
    const std::optional<float> low = scoring_threshold(detector, options);
    search(locations, low ? low : options.threshold, [&](const FrameResult& result) {
      SearchedFrame frame{result, nullptr, {}};
      if (low) {
        frame.scored = result.detections;
        std::erase_if(frame.result.detections,
                      [&](const Detection& box) { return box.score < detector.info().threshold; });
      }
      take(frame);
      if (progress) progress({"detect", ++done, 0, {}});
    });
  };
  return scan_with(detector, sources, options, on_result, progress, hand_over);
}

}  // namespace firesight
