#include "watch/dispatcher.hpp"

#include <algorithm>
#include <cmath>

#include "firesight/base/secrets.hpp"

namespace firesight {
namespace {

// All in seconds.
constexpr double kFirstBackOff = 0.5, kLongestBackOff = 30;
constexpr double kLongestStartWait = 5;
constexpr double kLongestRetryAfter = 900, kRefusedWait = 3600;
constexpr double kStartPace = 0.2, kOtherPace = 1;
constexpr double kSlow = 3;  ///< An exchange that takes this long may be hanging.

}  // namespace

Dispatcher::Dispatcher(const AlertSink& sink, Store& store, size_t index)
    : store_(store), index_(index), parallel_(sink.parallel), status_{sink.name} {}

// A camera's earlier messages get another try before a new one passes them.
void Dispatcher::take_arrivals() {
  std::vector<Message> arrivals = store_.take_arrivals(index_);
  if (arrivals.empty()) return;
  const double now = store_.now();
  std::set<std::string> cameras;
  for (const Message& message : arrivals) cameras.insert(message.camera);
  for (Delivery& earlier : queue_) {
    if (!earlier.aside && !earlier.asked_to_wait && cameras.contains(earlier.message.camera))
      earlier.due = std::min(earlier.due, now);
  }
  for (Message& message : arrivals) queue_.push_back({std::move(message), now, ++ticks_});
}

Dispatcher::Plan Dispatcher::plan() {
  const std::scoped_lock lock(mutex_);
  take_arrivals();
  Deliveries sending;
  for (Delivery& delivery : queue_) {
    if (delivery.sending_since) sending.push_back(&delivery);
  }
  Plan plan;
  plan_starts(sending, plan);
  plan_others(sending, plan);
  return plan;
}

void Dispatcher::plan_starts(Deliveries& sending, Plan& plan) {
  const double now = store_.now();
  Deliveries due;
  for (Delivery& each : queue_) {
    if (each.is_start() && !each.sending_since && each.due <= now) due.push_back(&each);
  }
  // New ones first, and then those whose last try, without the picture, is still to come.
  std::ranges::stable_sort(due, {}, [](const Delivery* start) {
    return std::tuple(start->failures > 0, start->with_picture, start->due);
  });
  Deliveries slow = sending;
  std::erase_if(slow, [&](const Delivery* each) { return now - *each->sending_since < kSlow; });
  std::ranges::sort(slow, {}, [](const Delivery* each) {
    return std::pair(each->is_start(), *each->sending_since);
  });
  auto victim = slow.begin();
  for (Delivery* start : due) {
    const bool paced = start->keeps_failing() && start->with_picture;
    if (paced && now < next_start_) continue;
    if (sending.size() < parallel_) {
      if (paced) next_start_ = now + kStartPace;
      begin(*start, sending, plan);
    } else if (victim != slow.end() && (!(*victim)->is_start() || start->failures == 0)) {
      // Only a new start ends another's exchange, or a slow receiver would never take one.
      plan.cancel.push_back((*victim++)->message.id);
    }
  }
}

void Dispatcher::plan_others(Deliveries& sending, Plan& plan) {
  const double now = store_.now();
  auto room = std::max<int64_t>(1, static_cast<int64_t>(parallel_ / 4)) -
              std::ranges::count(sending, false, &Delivery::is_start);
  // A message passes its camera's earlier ones only if they have all failed since it last did. So
  // a receiver that comes back gets them in order. This is the earliest of those failures,
  // and 0 while one of them may not be passed.
  std::map<std::string_view, int64_t> barriers;
  for (Delivery& each : queue_) {
    if (room <= 0 || sending.size() >= parallel_) return;
    int64_t& barrier = barriers.try_emplace(each.message.camera, INT64_MAX).first->second;
    const bool paced = each.keeps_failing() && each.with_picture;
    const bool its_turn = barrier > each.failed_at || (!each.with_picture && barrier > 0);
    if (!each.is_start() && !each.sending_since && each.due <= now && its_turn &&
        !(paced && now < next_other_)) {
      if (paced) next_other_ = now + kOtherPace;
      begin(each, sending, plan);
      --room;
    }
    if (!each.aside) barrier = std::min(barrier, each.keeps_failing() ? each.failed_at : 0);
  }
}

void Dispatcher::begin(Delivery& delivery, Deliveries& sending, Plan& plan) {
  Message& message = plan.send.emplace_back(delivery.message);
  if (delivery.with_picture) message.jpeg = store_.picture(message.id);
  delivery.with_picture = !message.jpeg.empty();
  delivery.sending_since = store_.now();
  sending.push_back(&delivery);
}

void Dispatcher::postpone(Delivery& delivery, const Receipt& receipt) {
  const double now = store_.now();
  const bool refused = receipt.kind == Receipt::Kind::kRefused;
  const bool slow = now - *delivery.sending_since >= kSlow;
  ++delivery.failures;
  delivery.failed_bare |= !delivery.with_picture;
  // One quick failure does not cost the picture, and each later round begins with it again.
  delivery.with_picture = !(delivery.with_picture && (refused || slow || delivery.failures > 1));
  const double back_off =
      !delivery.with_picture ? 0
      : refused && !delivery.is_start()
          ? kRefusedWait
          : std::min(kFirstBackOff * std::exp2(delivery.failures - 1), kLongestBackOff);
  double wait = std::fmax(back_off, std::min(receipt.retry_after_seconds, kLongestRetryAfter));
  if (delivery.is_start()) wait = std::min(wait, kLongestStartWait);
  delivery.due = now + wait;
  delivery.aside = wait > kLongestBackOff;
  delivery.asked_to_wait = receipt.retry_after_seconds > 0;
  delivery.failed_at = ++ticks_;
  delivery.cause = remove_secrets(receipt.cause);
  delivery.sending_since.reset();
}

std::list<Dispatcher::Delivery>::iterator Dispatcher::find(const std::string& id) {
  return std::ranges::find_if(queue_, [&](const Delivery& each) { return each.message.id == id; });
}

void Dispatcher::finish(const std::string& id, const Receipt& receipt) {
  const std::scoped_lock lock(mutex_);
  if (receipt.kind == Receipt::Kind::kTaken) {
    store_.delivered(index_, id);
    queue_.erase(find(id));
    ++status_.delivered;
    failing_since_.reset();
    next_start_ = next_other_ = 0;
  } else {
    postpone(*find(id), receipt);
    ++status_.failures;
    failing_since_ = failing_since_.value_or(store_.now());
  }
}

void Dispatcher::abandon(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  find(id)->sending_since.reset();
}

SinkStatus Dispatcher::status() {
  const std::scoped_lock lock(mutex_);
  take_arrivals();
  SinkStatus status = status_;
  status.waiting = std::ssize(queue_);
  const auto last = std::ranges::max_element(queue_, {}, [](const Delivery& each) {
    return std::pair(each.failures > 0, each.failed_at);
  });
  if (last != queue_.end()) status.cause = last->cause;
  return status;
}

bool Dispatcher::settled() {
  const std::scoped_lock lock(mutex_);
  take_arrivals();
  const bool down = failing_since_ && store_.now() - *failing_since_ >= kSlow;
  return std::ranges::all_of(queue_, [&](const Delivery& each) {
    if (each.is_start()) return each.failed_bare;
    const bool first_try = each.sending_since && each.failures == 0;
    return each.aside || each.keeps_failing() || (down && !first_try);
  });
}

}  // namespace firesight
