#include "firesight/events/frame_analyzer.hpp"

#include <atomic>

#include "events/frame_clock.hpp"
#include "events/freeze_detector.hpp"
#include "events/reference_frames.hpp"
#include "events/view_set.hpp"
#include "firesight/detect/roi_refinement.hpp"

namespace firesight {
namespace {

/// Holds an image against kDecodedReferenceBytes, or is null where that is spent. Nothing is
/// evicted for it: cameras come in turn, so each would push out the one that is needed next.
std::shared_ptr<const Image> within_budget(const Image& image) {
  static std::atomic<int64_t> held = 0;
  const int64_t bytes = image.stride() * image.size().height;
  const auto release = [bytes](const Image* own) {
    held -= bytes;
    delete own;
  };
  const bool fits = (held += bytes) <= kDecodedReferenceBytes;
  std::shared_ptr<const Image> kept(new Image(image), release);
  if (!fits) kept.reset();
  return kept;
}

}  // namespace

const std::vector<std::string>& visibility_names() {
  static const std::vector<std::string> names{"day", "night", "obscured", "repeat", "frozen"};
  return names;
}

Frame Frame::of(const Image& image, double time) {
  return {time, [image](const auto&) { return Pixels{image, image.size()}; }};
}

struct ReferenceFrame {
  Frame frame;
  std::shared_ptr<const Image> decoded{};  ///< From its first use on, if there is room.
};

struct FrameAnalyzer::State {
  const Detector& detector;
  DetectOptions options;
  ViewSet views;
  FreezeDetector freezes{};
  /// By view, width and height, as a reference must have its frame's size.
  std::map<std::array<int, 3>, ReferenceFrames<ReferenceFrame>> references{};
  std::optional<Frame> used{};
  std::optional<double> time{};
  double clock = 0, gap = 0;

  [[nodiscard]] Frame::Pixels decode(const Frame& frame) const {
    try {
      return frame.decode(
          [&](Size full) { return options.tile > 0 ? full : size_with_reference(detector, full); });
    } catch (const Error& error) {
      throw UndecodableError(error.what());
    }
  }

  /// The references of views that have not come round for a while go, which bounds their memory.
  ReferenceFrames<ReferenceFrame>& references_for(const Observation& observation) {
    for (auto each = references.begin(); each != references.end();) {
      const bool kept =
          each->second.reference(clock) != nullptr && references.size() <= 2 * kMaxViews;
      each = kept ? std::next(each) : references.erase(each);
    }
    return references[{observation.view, observation.size.width, observation.size.height}];
  }
};

FrameAnalyzer::FrameAnalyzer(const Detector& detector, DetectOptions options,
                             const ViewOptions& views)
    : state_(std::make_unique<State>(
          State{detector, std::move(options), {views.pictures, views.aim, views.saved}})) {
  state_->options.check();
}

FrameAnalyzer::~FrameAnalyzer() = default;

const std::optional<Frame>& FrameAnalyzer::reference() const { return state_->used; }

std::string FrameAnalyzer::save() const { return state_->views.save(); }

Observation FrameAnalyzer::look(const Frame& frame) {
  State& state = *state_;
  const Frame::Pixels pixels = state.decode(frame);
  pixels.image.view().check();
  state.gap = seconds_between(std::exchange(state.time, frame.time), frame.time, state.gap);
  state.clock += state.gap;

  Observation result{.time = frame.time, .size = pixels.full_size, .detections{}};
  result.history = frame.history;
  const FrameSummary summary(pixels.image, pixels.full_size);
  state.views.judge(summary, state.clock, result);
  const std::optional<ChangedBlocks> held = state.freezes.compare(summary, result.view);
  if (held && !held->any()) {
    result.visibility = Visibility::kRepeat;
  } else {
    ReferenceFrames<ReferenceFrame>& references = state.references_for(result);
    DetectOptions options = state.options;
    Image pixels_before;
    state.used.reset();
    if (ReferenceFrame* reference = references.reference(state.clock)) {
      state.used = reference->frame;
      pixels_before =
          reference->decoded ? *reference->decoded : state.decode(reference->frame).image;
      if (!reference->decoded) reference->decoded = within_budget(pixels_before);
      options.reference = pixels_before;
    }
    result.detections =
        rescale(state.detector.detect(pixels.image, options), pixels.image.size(), result.size);
    if (result.visibility != Visibility::kObscured) references.add(state.clock, {frame});
  }
  if (held && held->any()) {
    result.visibility = Visibility::kFrozen;
    std::erase_if(result.detections, [&](const Detection& found) {
      return !changed_under(*held, found.box, result.size);
    });
  }
  state.freezes.add(summary, result.view, held.has_value());
  return result;
}

}  // namespace firesight
