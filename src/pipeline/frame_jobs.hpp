/// Turns sources into jobs for a pool: one for each picture or video frame.
#pragma once

#include <atomic>

#include "detect/detail_pyramid.hpp"
#include "events/reference_frames.hpp"
#include "firesight/media/video.hpp"
#include "pipeline/picture.hpp"
#include "pipeline/sources.hpp"

namespace firesight {

struct SearchedFrame {
  FrameResult result;
  const Source* source = nullptr;
  Image drawn;                         ///< A video frame with its boxes, when drawing.
  std::optional<Detections> scored{};  ///< The boxes at `scoring_threshold`, if there is one.
};

/// The threshold for COCO results, where it is lower than that for all else.
std::optional<float> scoring_threshold(const Detector& detector, const ScanOptions& options);

class FrameJobs {
 public:
  using Job = OrderedPool<SearchedFrame>::Job;

  /// The arguments must outlive the jobs.
  FrameJobs(const Detector& detector, const std::vector<Source>& sources,
            const ScanOptions& options, ThreadPlan plan);

  /// Empty at the end. Input that cannot be read gives a job whose result says so.
  Job next(const std::stop_token& stop);
  /// Grows as videos are opened; 0 once one has no known length. Any thread may ask.
  [[nodiscard]] int64_t estimated_total() const { return endless_ ? 0 : total_.load(); }

 private:
  struct KeptFrame {
    Image image;
    std::shared_ptr<const DetailPyramid> detail;
  };

  Job open(const std::stop_token& stop);
  Job next_frame(const std::stop_token& stop);
  /// Also offers the frame as a later one's reference. All go when the camera has turned or zoomed.
  std::optional<Image> next_reference(const VideoFrame& frame);
  [[nodiscard]] SearchedFrame search_picture(const Source& source,
                                             const std::optional<std::string>& downloaded,
                                             const std::stop_token& stop) const;
  /// Fills in a result that has its size, and draws it on the canvas when drawing.
  void search(const ImageView& pixels, const std::optional<ImageView>& reference, Image& canvas,
              const std::stop_token& stop, SearchedFrame& searched) const;
  [[nodiscard]] DetectOptions detect_options(const std::stop_token& stop) const;

  const Detector& detector_;
  std::vector<Source>::const_iterator next_, end_;
  const ScanOptions& options_;
  ThreadPlan plan_;
  const Source* current_ = nullptr;
  std::optional<VideoReader> video_;
  ReferenceFrames<KeptFrame> references_;
  int64_t frames_ = 0;  ///< Of the current source, so far.
  std::atomic<int64_t> total_;
  std::atomic<bool> endless_ = false;
};

}  // namespace firesight
