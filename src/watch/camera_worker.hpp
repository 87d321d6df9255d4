/// One camera at work: its frames are read on one thread and searched on others.
#pragma once

#include <condition_variable>

#include "watch/health.hpp"
#include "watch/messages.hpp"
#include "watch/store.hpp"
#include "watch/twin_views.hpp"

namespace firesight {

class CameraWorker {
 public:
  /// What all stations share. It must outlive them.
  struct Shared {
    const Detector& detector;
    const WatchServices& services;
    TwinViews& views;
    double blind_seconds;
    int threads;                               ///< For one frame.
    std::function<void(CameraWorker&)> ready;  ///< Asks for one call of `search`.
    std::function<void(Entry)> write;
  };

  CameraWorker(Camera camera, const Memory& memory, const Shared& shared);

  /// Reads frames, the first after `delay`, until it is stopped or the source ends.
  void read(double delay, bool once, const std::stop_token& stop);
  /// Searches the frame that waits.
  void search();
  /// Brings the state up to date, and writes a message if the camera has gone blind or sees again.
  /// Gives the status if the state has changed.
  std::optional<CameraStatus> review();
  /// Writes what it has to remember. No frame may be under way.
  void save();

  [[nodiscard]] CameraStatus status() const;
  [[nodiscard]] bool finished() const;
  [[nodiscard]] const Camera& camera() const { return camera_; }

 private:
  /// A frame, with its source's position after it.
  struct Read {
    Frame frame;
    std::string position;
  };

  void offer(Frame frame, const std::stop_token& stop);
  void note_fault(CameraState state, const std::string& cause);
  void confirm(const Read& read);
  [[nodiscard]] Message message_for(const EventChange& change, const Frame& frame) const;
  [[nodiscard]] std::string evidence(const Frame& frame, const Detections& boxes) const;
  // For these the mutex must be held, so that memories are written in order.
  void remember(const Read& read, bool told);
  void pass_time(double seconds, double now);
  void write(std::vector<Message> messages);

  const Camera camera_;
  const Shared& shared_;
  Confirmer confirmer_;  ///< This and the analyzer belong to whoever searches.
  FrameAnalyzer analyzer_;

  mutable std::mutex mutex_;
  std::condition_variable_any taken_;
  std::optional<Read> waiting_;
  bool busy_ = false;  ///< A search is asked for or under way.
  bool finished_ = false;
  Health health_;
  CameraStatus status_;
  Memory memory_;
  double saved_at_ = 0, reviewed_at_ = 0;
  BlindTimer blind_timer_;
  std::optional<double> last_time_;  ///< Of the last frame.
  double reviewed_seconds_ = 0;      ///< What the blind timer has been given since.
};

}  // namespace firesight
