/// From one camera's boxes to events: one for each fire, with a start, updates and an end.
///
/// Boxes that touch from frame to frame form a track, whose evidence is a cumulative sum over time.
/// A box of score s adds (s / threshold - 0.8) / 0.2 for each `confirm_seconds`, and a frame
/// without one takes away 0.5. So a fast camera needs as long as a slow one. A track that was seen
/// at least twice becomes an event at 1, or at 0.35 if it has grown by 30% from a fixed base.
///
/// An event that has not grown for 15 minutes, and never fourfold, may be cloud that hides a fire.
/// Boxes there of four times its area or 1.5 times its score form a track, whose event replaces it.
/// So do any boxes at an event that was not there when the camera saw again after a break.
///
/// Each view of a source has its own tracks and events.
///
/// Making a Confirmer throws what `ConfirmOptions::check` throws.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "firesight/events/frame_analyzer.hpp"
#include "firesight/export.hpp"

namespace firesight {

using Sighting = Observation;

/// Seconds between frames. A longer gap is a break, unless the camera's gaps are all that long.
inline constexpr double kLongestGap = 600;

/// A part of the view where boxes are not believed, such as a chimney.
struct CameraMask {
  std::string name;
  Box box;  ///< In shares of the frame's width and height. It takes boxes that are mostly inside.
};

/// One pose of a turning camera. The rest is as in ConfirmOptions.
struct CameraView {
  std::string name;
  std::filesystem::path picture{};  ///< A frame of it. See ViewPicture.
  std::vector<CameraMask> masks{};
  std::optional<double> heading{}, field_of_view{};
};

struct FIRESIGHT_API ConfirmOptions {
  /// The score of a sure box. Unset: the detector's. Boxes count from 0.8 of it on.
  std::optional<float> threshold{};
  double confirm_seconds =
      180;                      ///< What a steady box at the threshold takes. Surer ones take less.
  double update_seconds = 300;  ///< The least time between an event's messages.
  /// An event ends when it has not been seen in this much daylight viewing. Night, a blind camera
  /// and a stopped watcher do not count, but no event outlasts a day without being seen.
  double end_seconds = 1800;
  std::vector<CameraMask> masks{};  ///< These and the heading hold in the home view alone.
  /// With both, events have a bearing: degrees clockwise from north to the frame's middle, and
  /// across its width. Above 120 degrees, columns are taken to be evenly spaced in angle.
  std::optional<double> heading{}, field_of_view{};
  std::vector<CameraView> views{};  ///< In place of `masks` and `heading`.

  /// Throws UsageError for a value out of range.
  void check() const;
};

struct Event {
  double first_seen = 0, started = 0, last_seen = 0;  ///< Seconds since 1970.
  Size size;                                          ///< Of the frames that the boxes are in.
  Box origin;                                         ///< Its first box.
  Detection latest;
  float peak_score = 0;
  std::optional<double> bearing{};  ///< Of its origin.

  // What it takes to go on with it.
  int64_t number = 0;  ///< Tells apart those that started on one frame.
  Box extent{};        ///< Where it has been lately.
  double announced = 0, unseen_seconds = 0;
  float level_score = 0, level_area = 0;  ///< As high as it has risen; a share of the frame.
  double level_seconds = 0;               ///< Of daylight viewing since it last rose.
  int view = 0;                           ///< These three are as in Observation, at its start.
  std::string view_name{};
  bool history = false;
};

enum class Phase : uint8_t { kStart, kUpdate, kEnd };

struct EventChange {
  Phase phase;
  Event event;
};

struct MaskCount {
  std::string name;
  int64_t boxes = 0;  ///< Those at or above the threshold.
  std::optional<double> last_time{};
};

/// For one source, and one thread at a time.
class FIRESIGHT_API Confirmer {
 public:
  /// `threshold` serves where the options have none. `open` are events to go on with.
  Confirmer(ConfirmOptions options, float threshold, std::vector<Event> open = {});

  /// The least score that counts: the threshold to search with.
  [[nodiscard]] float least_score() const;
  /// Takes the camera's next frame. A repeat adds no evidence. Unless the camera is `aimed` as its
  /// heading says, an event that starts gets no bearing. An event that began in history ends at the
  /// first frame that is none, so that a fire that still burns starts anew as news.
  std::vector<EventChange> add(const Observation& observation, bool aimed = true);

  [[nodiscard]] const std::vector<Event>& open_events() const { return events_; }
  [[nodiscard]] const std::vector<MaskCount>& suppressed() const { return suppressed_; }
  /// Whether the last frame of any view has a sure box that is no event yet.
  [[nodiscard]] bool suspects() const;
  /// Whether any box is being followed that is no event yet.
  [[nodiscard]] bool tracking() const;

 private:
  struct Track {
    Event event;
    double evidence = 0;
    int observations = 0;
    bool seen = false;  ///< In this frame.
  };

  /// The frames of one view at one size. A smaller copy must not outvote the full picture.
  struct Stream {
    int view = 0;
    Size size;
    std::optional<double> time{};
    double gap = 0;
    std::vector<Track> tracks{};
    bool suspects = false;
  };

  void drop_left_tracks(const Observation& observation);
  Stream& stream_of(const Observation& observation);
  /// The masks and heading that hold in a frame, and the place of its first mask's count.
  [[nodiscard]] std::pair<CameraView, size_t> settings_for(const Observation& observation) const;
  [[nodiscard]] Detections unmasked(const Observation& observation);
  /// Gives the seconds that this frame's evidence stands for.
  double pass_time(Stream& stream, const Observation& observation);
  [[nodiscard]] bool takes(const Event& event, const Observation& observation,
                           const Detection& found) const;
  [[nodiscard]] bool has_lapsed(const Event& event, double now) const;
  void follow(Stream& stream, const Detection& found, const Observation& observation,
              double seconds);
  void end_events(const std::function<bool(const Event&)>& over, std::vector<EventChange>& changes);
  void start_event(const Track& track, const Observation& observation, bool aimed,
                   std::vector<EventChange>& changes);
  [[nodiscard]] bool confirmed(const Track& track) const;

  ConfirmOptions options_;
  float threshold_;
  std::vector<Event> events_;
  std::vector<Stream> streams_;  ///< That of the last frame is the last.
  std::vector<MaskCount> suppressed_;
  int last_view_ = 0;
  double last_start_ = 0;
  int64_t starts_at_that_time_ = 0;
};

}  // namespace firesight
