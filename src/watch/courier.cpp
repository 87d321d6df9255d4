#include "watch/courier.hpp"

#include <atomic>
#include <thread>

#include "firesight/base/secrets.hpp"
#include "watch/messages.hpp"

namespace firesight {
namespace {

constexpr double kPlanSeconds = 0.25;
constexpr size_t kLongestOpinion = 4000;

struct Exchange {
  Message message;
  std::atomic<bool> done = false;
  std::jthread thread;
};

}  // namespace

void Notifier::ring() {
  const std::scoped_lock lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

int64_t Notifier::rings() const {
  const std::scoped_lock lock(mutex_);
  return rings_;
}

void Notifier::wait(int64_t heard, double seconds, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, stop, std::chrono::duration<double>(seconds),
                 [&] { return rings_ > heard; });
}

Receipt Courier::send(const Message& message, const std::stop_token& cancel) const {
  try {
    return sink_.send(message, cancel);
  } catch (const std::exception& error) {
    return {Receipt::Kind::kLater,
            cancel.stop_requested() ? "no answer before a start needed its turn" : error.what()};
  }
}

void Courier::run(const std::stop_token& stop) {
  const auto carry = [&](const std::stop_token& cancel, Exchange* exchange) {
    const Receipt receipt = send(exchange->message, cancel);
    if (stop.stop_requested() && receipt.kind == Receipt::Kind::kLater) {
      dispatcher_.abandon(exchange->message.id);
    } else {
      dispatcher_.finish(exchange->message.id, receipt);
    }
    exchange->done = true;
    notifier_.ring();
  };
  std::list<Exchange> exchanges;
  while (!stop.stop_requested()) {
    const int64_t heard = notifier_.rings();
    exchanges.remove_if([](const Exchange& each) { return each.done.load(); });
    Dispatcher::Plan plan = dispatcher_.plan();
    for (Exchange& each : exchanges) {
      if (std::ranges::count(plan.cancel, each.message.id) > 0) each.thread.request_stop();
    }
    for (Message& message : plan.send) {
      Exchange& exchange = exchanges.emplace_back();
      exchange.message = std::move(message);
      try {
        exchange.thread = std::jthread(carry, &exchange);
      } catch (const std::system_error& error) {
        dispatcher_.finish(exchange.message.id, {Receipt::Kind::kLater, error.what()});
        exchanges.pop_back();
      }
    }
    notifier_.wait(heard, kPlanSeconds, stop);
  }
  for (Exchange& each : exchanges) each.thread.request_stop();
}

void gather_opinions(const WatchServices& services, const Store& store, const Notifier& notifier,
                     const std::function<void(Entry)>& write, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const int64_t heard = notifier.rings();
    const std::optional<Message> start = store.without_opinion();
    if (!start) {
      notifier.wait(heard, 60, stop);
      continue;
    }
    std::string answer;
    std::string failure;
    try {
      answer =
          remove_secrets(services.second_opinion(start->jpeg, stop)).substr(0, kLongestOpinion);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      failure = remove_secrets(error.what());
    }
    write({{opinion_message(*start, answer, failure)}});
  }
}

}  // namespace firesight
