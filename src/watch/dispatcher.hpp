/// One sink's queue: which message is tried when. It has no thread and sends nothing itself.
#pragma once

#include <list>

#include "watch/store.hpp"

namespace firesight {

/// Starts go first and side by side, and are retried within seconds whatever the answer. The other
/// messages go in their camera's order, but pass one that keeps failing. A message that has failed
/// with its picture is also tried without. Any thread may call.
class FIRESIGHT_API Dispatcher {
 public:
  /// `index` is the sink's in the store, which must outlive this.
  Dispatcher(const AlertSink& sink, Store& store, size_t index);

  struct Plan {
    std::vector<Message> send;        ///< Each must get one call of `finish` or `abandon`.
    std::vector<std::string> cancel;  ///< The ids of exchanges that are in a start's way.
  };
  /// What to do now. Ask after each change, and a few times a second.
  Plan plan();
  void finish(const std::string& id, const Receipt& receipt);
  /// For an exchange that ended because the watcher stops.
  void abandon(const std::string& id);

  [[nodiscard]] SinkStatus status();
  /// Whether all is delivered, or has had a fair try.
  [[nodiscard]] bool settled();

 private:
  struct Delivery {
    Message message;  ///< Without its picture.
    double due = 0;
    int64_t failed_at = 0;  ///< By `ticks_`. Before the first failure, when it came.
    int failures = 0;
    std::optional<double> sending_since{};
    bool with_picture = true;    ///< Of the try under way, or else of the next.
    bool failed_bare = false;    ///< It has failed without a picture too.
    bool asked_to_wait = false;  ///< `due` is the receiver's wish.
    bool aside = false;          ///< It waits for so long that it holds up no other.
    std::string cause{};

    [[nodiscard]] bool is_start() const { return message.kind == "start"; }
    [[nodiscard]] bool keeps_failing() const { return failed_bare && failures >= 3; }
  };
  using Deliveries = std::vector<Delivery*>;

  void take_arrivals();
  void plan_starts(Deliveries& sending, Plan& plan);
  void plan_others(Deliveries& sending, Plan& plan);
  void begin(Delivery& delivery, Deliveries& sending, Plan& plan);
  void postpone(Delivery& delivery, const Receipt& receipt);
  std::list<Delivery>::iterator find(const std::string& id);

  Store& store_;
  const size_t index_, parallel_;
  std::mutex mutex_;
  std::list<Delivery> queue_;  ///< Oldest first.
  int64_t ticks_ = 0;          ///< Counts arrivals and failures, to tell which came first.
  SinkStatus status_;
  std::optional<double> failing_since_;  ///< It has taken nothing since this failure.
  /// So that a receiver that is down is not flooded, messages that keep failing wait until these.
  double next_start_ = 0, next_other_ = 0;
};

}  // namespace firesight
