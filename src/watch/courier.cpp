#include "watch/courier.hpp"

#include "core/wait.hpp"
#include "watch/messages.hpp"

namespace firesight {
namespace {

constexpr double kFirstBackOff = 0.5, kLongestBackOff = 30;
constexpr double kLongestRetryAfter = 900;  // an alert cannot wait for longer, whatever is asked
constexpr size_t kLongestOpinion = 4000;

}  // namespace

void Bell::ring() {
  const std::scoped_lock lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

int64_t Bell::rings() const {
  const std::scoped_lock lock(mutex_);
  return rings_;
}

void Bell::wait(int64_t heard, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, stop, std::chrono::minutes(1), [&] { return rings_ > heard; });
}

void Courier::run(const std::stop_token& stop) {
  for (double back_off = kFirstBackOff; !stop.stop_requested();) {
    const int64_t heard = bell_.rings();
    const std::optional<Message> message = store_.next_for(sink_.name);
    if (!message) {
      bell_.wait(heard, stop);
      continue;
    }
    Receipt receipt;
    try {
      receipt = sink_.send(*message, stop);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      receipt = {Receipt::Kind::kLater, error.what()};
    }
    const bool later = receipt.kind == Receipt::Kind::kLater;
    {
      const std::scoped_lock lock(mutex_);
      ++(receipt.kind == Receipt::Kind::kTaken ? status_.delivered : status_.failures);
      status_.cause = receipt.cause;
      failing_ = later;
    }
    if (receipt.kind == Receipt::Kind::kTaken) store_.delivered(sink_.name, message->id);
    if (receipt.kind == Receipt::Kind::kRefused) store_.refused(sink_.name, message->id);
    if (later)
      wait_seconds(std::clamp(receipt.retry_after_seconds, back_off, kLongestRetryAfter), stop);
    back_off = later ? std::min(2 * back_off, kLongestBackOff) : kFirstBackOff;
  }
}

SinkStatus Courier::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool Courier::settled() const {
  if (!store_.next_for(sink_.name)) return true;
  const std::scoped_lock lock(mutex_);
  return failing_;
}

void gather_opinions(const WatchServices& services, const Store& store, const Bell& bell,
                     const std::function<void(Entry)>& write, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const int64_t heard = bell.rings();
    const std::optional<Message> start = store.without_opinion();
    if (!start) {
      bell.wait(heard, stop);
      continue;
    }
    std::string answer;
    std::string failure;
    try {
      answer = services.second_opinion(start->jpeg, stop).substr(0, kLongestOpinion);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      failure = error.what();
    }
    write({{opinion_message(*start, answer, failure)}});
  }
}

}  // namespace firesight
