/// A camera's state from what has happened to it. Times are those of any steady clock.
#pragma once

#include <algorithm>
#include <utility>

#include "firesight/watch/camera.hpp"

namespace firesight {

inline bool is_blind(CameraState state) { return state >= CameraState::kObscured; }

class Health {
 public:
  struct Verdict {
    CameraState state;
    std::string cause{};
  };

  Health(const Camera& camera, double now)
      : frozen_after_(1.5 * camera.interval_seconds),
        deadline_(2 * camera.interval_seconds + camera.timeout_seconds),
        heard_(now),
        fresh_(now) {}

  void on_frame(double now) { heard_ = now; }
  void on_fault(CameraState state, std::string cause) { fault_ = Verdict{state, std::move(cause)}; }
  void on_end() { ended_ = true; }

  /// `twin` is a camera that should show another view, but shows this one.
  void on_observation(const Observation& observation, const Confirmer& confirmer, double now,
                      const std::optional<std::string>& twin = {}) {
    repeating_ = observation.visibility == Visibility::kRepeat ||
                 observation.visibility == Visibility::kFrozen;
    // Frames from a folder or a file come faster than they were taken.
    held_seconds_ = repeating_ ? std::abs(observation.time - fresh_time_) : 0;
    // The same picture after a fault is no sign that the camera sees.
    if (repeating_ && fault_) fault_ = frozen();
    if (repeating_) return;
    fault_.reset();
    fresh_ = now;
    fresh_time_ = observation.time;
    night_ = observation.visibility == Visibility::kNight;
    seen_ = judge(observation, confirmer, twin);
    proven_ = true;
  }

  [[nodiscard]] Verdict at(double now) const {
    if (fault_) return *fault_;
    if (ended_) return {CameraState::kEnded};
    if (now - heard_ > deadline_) return {CameraState::kOffline, "no picture has come in time"};
    // Fog and a cover look the same in every frame, and are the better cause to give.
    if (repeating_ && std::max(now - fresh_, held_seconds_) > frozen_after_)
      return seen_.state == CameraState::kObscured ? seen_ : frozen();
    if (now - fresh_ > deadline_) return {CameraState::kUnsearched, "the detector is behind"};
    return seen_;
  }

  /// The state without what is seen: during an event too, it tells whether another would be.
  [[nodiscard]] CameraState condition(double now) const {
    const CameraState state = at(now).state;
    if (state != CameraState::kSmoke && state != CameraState::kSuspect) return state;
    return night_ ? CameraState::kNight : CameraState::kClear;
  }

 private:
  static Verdict frozen() { return {CameraState::kFrozen, "it repeats a picture"}; }

  Verdict judge(const Observation& observation, const Confirmer& confirmer,
                const std::optional<std::string>& twin) {
    new_views_ = observation.new_view ? new_views_ + 1 : 0;
    if (observation.visibility == Visibility::kObscured) {
      // On a patrol, one view that is obscured counts until its next turn.
      obscured_ = {CameraState::kObscured, observation.cause};
      obscured_turns_ = observation.views > 1 ? observation.views : 0;
      return obscured_;
    }
    if (obscured_turns_ > 0) {
      --obscured_turns_;
      return obscured_;
    }
    if (twin)
      return {CameraState::kFrozen, "it shows the view of \"" + *twin + "\"; is the turret stuck?"};
    if (new_views_ > kMaxViews)
      return {CameraState::kUnsearched, "no view comes twice, so no fire can be confirmed"};
    if (!confirmer.open_events().empty()) return {CameraState::kSmoke};
    if (confirmer.suspects()) return {CameraState::kSuspect};
    if (night_) return {CameraState::kNight};
    return {proven_ && !observation.new_view ? CameraState::kClear : CameraState::kStarting};
  }

  double frozen_after_, deadline_;
  double heard_, fresh_;  ///< When a frame last came, and when a new one was last searched.
  double fresh_time_ = 0, held_seconds_ = 0;  ///< By the frames' own times.
  std::optional<Verdict> fault_;
  Verdict seen_{CameraState::kStarting}, obscured_{CameraState::kObscured};
  size_t new_views_ = 0;  ///< In a row.
  int obscured_turns_ = 0;
  bool repeating_ = false, proven_ = false, ended_ = false, night_ = false;
};

/// Decides when to say that a camera is blind, and that it sees again. Time blind adds up, and time
/// seeing takes away half as much, so a good frame now and then does not keep the message back.
class BlindTimer {
 public:
  BlindTimer(double blind_seconds, bool told)
      : limit_(blind_seconds), level_(told ? blind_seconds : 0), told_(told) {}

  /// The camera has been in `state` for `seconds` more. True if `told` has changed.
  bool pass(double seconds, CameraState state) {
    if (state == CameraState::kStarting || state == CameraState::kEnded) return false;
    const bool blind = is_blind(state);
    level_ = std::clamp(level_ + (blind ? seconds : -seconds / 2), 0.0, limit_);
    if (told_ == blind || (blind ? level_ < limit_ : level_ > kSeesAgain * limit_)) return false;
    if (!blind) level_ = 0;
    told_ = blind;
    return true;
  }

  /// Whether the last word is that it is blind.
  [[nodiscard]] bool told() const { return told_; }

 private:
  static constexpr double kSeesAgain = 0.75;

  double limit_, level_;
  bool told_;
};

}  // namespace firesight
