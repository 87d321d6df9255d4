/// The threads that work through the store: those of each sink, and one for second opinions.
#pragma once

#include <condition_variable>

#include "watch/dispatcher.hpp"

namespace firesight {

/// Wakes those who wait for something new.
class Notifier {
 public:
  void ring();
  [[nodiscard]] int64_t rings() const;
  /// Until it has rung more than `heard` times, or for `seconds`.
  void wait(int64_t heard, double seconds, const std::stop_token& stop) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any rung_;
  int64_t rings_ = 0;
};

/// Carries out a Dispatcher's plans, with a thread for each exchange.
class Courier {
 public:
  /// The sink and the store must outlive it.
  Courier(const AlertSink& sink, Store& store, size_t index)
      : sink_(sink), dispatcher_(sink, store, index) {}

  void run(const std::stop_token& stop);
  /// The store has something new.
  void wake() { notifier_.ring(); }
  [[nodiscard]] SinkStatus status() const { return dispatcher_.status(); }
  [[nodiscard]] bool settled() const { return dispatcher_.settled(); }

 private:
  [[nodiscard]] Receipt send(const Message& message, const std::stop_token& cancel) const;

  const AlertSink& sink_;
  mutable Dispatcher dispatcher_;
  Notifier notifier_;
};

/// Asks about each event that has no opinion yet, until it is stopped.
void gather_opinions(const WatchServices& services, const Store& store, const Notifier& notifier,
                     const std::function<void(Entry)>& write, const std::stop_token& stop);

}  // namespace firesight
