/// A camera as the watcher knows it: its source of frames, its settings and its state.
/// Link `firesight::watch`.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "firesight/confirmation.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// Gives one camera's frames. Each source has a thread of its own. Its errors are shown and stored,
/// so they must not hold its address.
class FIRESIGHT_API FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// A live source is read at the camera's interval, and its newest frame replaces one that still
  /// waits. Any other is read as fast as it is searched, and loses no frame.
  [[nodiscard]] virtual bool live() const { return true; }
  /// The next frame, or nothing where there is none for now. Throws UndecodableError for an answer
  /// that is no picture, and Error for no answer. It must return soon after a stop request.
  virtual std::optional<Frame> read(const std::stop_token& stop) = 0;
  /// Passes the time until the next read.
  virtual void idle(double seconds, const std::stop_token& stop);
  /// Whether it will never give another frame.
  [[nodiscard]] virtual bool ended() const { return false; }

  // The rest is for sources that are not live.

  /// Before the first read: it will be followed for news, so it should mark its old frames.
  virtual void follow() {}
  /// What it takes to go on after the frames read so far. Where that is not empty, the next run
  /// passes it to `resume` before the first read, and otherwise their last time to `skip_to`.
  [[nodiscard]] virtual std::string position() const { return {}; }
  virtual void resume(const std::string& /*position*/) {}
  virtual void skip_to(double /*time*/) {}
};

struct FIRESIGHT_API Camera {
  std::string name;  ///< Keys its events in the store.
  std::shared_ptr<FrameSource> source{};
  double interval_seconds = 30;
  double timeout_seconds = 10;  ///< The deadline of one read.
  int tile = 0;                 ///< As in DetectOptions.
  ConfirmOptions confirm{};
  /// The SHA-256 fingerprint of the one TLS certificate to accept, whoever signed it and whatever
  /// it names. Empty: the system's authorities decide.
  std::string certificate{};
  std::string timezone{};  ///< Of the dates in its files' names, as in "Europe/Madrid". Empty: UTC.
  /// Reads the `picture` of each of `confirm.views`. `make_watcher` sets it.
  std::function<Image(const std::filesystem::path&)> read_picture{};

  /// Throws UsageError for a value out of range.
  void check() const;
  /// For a FrameAnalyzer on this camera. Throws Error where a view's picture cannot be read.
  [[nodiscard]] ViewOptions view_options() const;
};

enum class CameraState : uint8_t {
  kStarting,  ///< It has not yet given two different frames of this view.
  kClear,
  kSuspect,  ///< A sure box, not yet confirmed.
  kSmoke,    ///< An open event.
  kNight,
  kEnded,  ///< A recording has been searched to its end.
  // In the rest, the camera is blind.
  kObscured,
  kFrozen,
  kUndecodable,
  kOffline,
  kUnsearched,  ///< Frames come, but the detector fails or is behind, or no view comes twice.
};

FIRESIGHT_API const std::vector<std::string>& camera_state_names();

struct CameraStatus {
  std::string name;
  CameraState state = CameraState::kStarting;
  std::string cause{};                 ///< Why it is blind.
  double since = 0;                    ///< When it took this state, in seconds since 1970.
  std::optional<double> last_frame{};  ///< The time of its last new frame.
  int64_t searched = 0, dropped = 0, repeats = 0, errors = 0, moves = 0, open_events = 0;
  std::vector<MaskCount> suppressed{};
  /// The state that it would have without any box. It tells day from night during an event.
  CameraState condition = CameraState::kStarting;
  int64_t views = 1;    ///< How many take turns behind its source.
  bool turned = false;  ///< It shows a view that its heading and masks are not for.
};

}  // namespace firesight
