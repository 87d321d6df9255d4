/// The threads that work through the store: one for each sink, and one for second opinions.
#pragma once

#include <condition_variable>

#include "watch/store.hpp"

namespace firesight {

/// Wakes those who wait for the store to have something new.
class Bell {
 public:
  void ring();
  [[nodiscard]] int64_t rings() const;
  /// Until it has rung more than `heard` times, or for a minute.
  void wait(int64_t heard, const std::stop_token& stop) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any rung_;
  int64_t rings_ = 0;
};

class Courier {
 public:
  Courier(AlertSink sink, Store& store, const Bell& bell)
      : sink_(std::move(sink)), store_(store), bell_(bell), status_{sink_.name} {}

  void run(const std::stop_token& stop);
  [[nodiscard]] SinkStatus status() const;
  /// Whether it has nothing to send, or its last try failed.
  [[nodiscard]] bool settled() const;

 private:
  AlertSink sink_;
  Store& store_;
  const Bell& bell_;
  mutable std::mutex mutex_;
  SinkStatus status_;
  bool failing_ = false;
};

/// Asks about each event that has no opinion yet, until it is stopped.
void gather_opinions(const WatchServices& services, const Store& store, const Bell& bell,
                     const std::function<void(Entry)>& write, const std::stop_token& stop);

}  // namespace firesight
