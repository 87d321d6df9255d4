/// A camera's state from what has happened to it. Times are those of any steady clock.
#pragma once

#include "firesight/watcher.hpp"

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
  void on_sighting(const Sighting& sighting, const Confirmer& confirmer, double now,
                   const std::optional<std::string>& twin = {}) {
    repeating_ = sighting.sight == Sight::kRepeat;
    // The same picture after a fault is no sign that the camera sees.
    if (repeating_ && fault_) fault_ = frozen();
    if (repeating_) return;
    fault_.reset();
    fresh_ = now;
    if (twin) {
      seen_ = {CameraState::kFrozen,
               "it shows the view of \"" + *twin + "\"; is the turret stuck?"};
    } else if (!confirmer.open_events().empty()) {
      seen_ = {CameraState::kSmoke};
    } else if (confirmer.suspects()) {
      seen_ = {CameraState::kSuspect};
    } else if (sighting.sight == Sight::kObscured) {
      seen_ = {CameraState::kObscured, "the picture has no detail"};
    } else if (sighting.sight == Sight::kNight) {
      seen_ = {CameraState::kNight};
    } else {
      seen_ = {proven_ ? CameraState::kClear : CameraState::kStarting};
    }
    proven_ = true;
  }

  [[nodiscard]] Verdict at(double now) const {
    if (fault_) return *fault_;
    if (ended_) return {CameraState::kEnded};
    if (now - heard_ > deadline_) return {CameraState::kOffline, "no picture has come in time"};
    if (repeating_ && now - fresh_ > frozen_after_) return frozen();
    if (now - fresh_ > deadline_) return {CameraState::kUnsearched, "the detector is behind"};
    return seen_;
  }

 private:
  static Verdict frozen() { return {CameraState::kFrozen, "it repeats a picture"}; }

  double frozen_after_, deadline_;
  double heard_, fresh_;  ///< When a frame last came, and when a new one was last searched.
  std::optional<Verdict> fault_;
  Verdict seen_{CameraState::kStarting};
  bool repeating_ = false, proven_ = false, ended_ = false;
};

}  // namespace firesight
