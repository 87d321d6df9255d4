/// Runs a stream of jobs on several threads and hands back their results in order.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

namespace firesight {

/// How to spend `threads` on `jobs` images. One image a thread beats several threads an image, as
/// nobody waits at a barrier and decoding overlaps with inference; the cap bounds memory.
struct ThreadPlan {
  static constexpr int64_t kMaxWorkers = 8;

  ThreadPlan(int threads, int64_t jobs)
      : workers(static_cast<int>(std::clamp<int64_t>(threads, 1, kMaxWorkers))) {
    if (jobs > 0 && jobs < workers) workers = static_cast<int>(jobs);
    threads_each = std::max(1, threads / workers);
  }

  int workers;
  int threads_each = 1;
};

/// At most two results a worker are pending, so memory does not grow with the stream. Destroying
/// the pool asks its jobs to stop and waits for them.
template <class Result>
class OrderedPool {
 public:
  using Job = std::function<Result()>;
  /// Gives the next job, or an empty one at the end. One worker at a time calls it.
  using Producer = std::function<Job(const std::stop_token&)>;

  OrderedPool(int workers, Producer produce)
      : produce_(std::move(produce)), capacity_(size_t{2} * workers) {
    for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { work(); });
  }
  /// The jobs `job(0)` to `job(count - 1)`.
  OrderedPool(int workers, int64_t count, std::function<Result(int64_t)> job)
      : OrderedPool(workers, [count, job = std::move(job), next = int64_t{0}](auto&) mutable {
          return next < count ? Job([&job, index = next++] { return job(index); }) : Job();
        }) {}
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;
  ~OrderedPool() { stop_.request_stop(); }

  /// The next result, or nothing at the end. Throws what its job threw. Calls `tick` first, and
  /// ten times a second while it waits.
  template <class Tick>
  std::optional<Result> next(const Tick& tick) {
    constexpr std::chrono::milliseconds kPatience{100};
    std::future<Result> result;
    while (!result.valid()) {
      tick();
      std::unique_lock lock(mutex_);
      if (!changed_.wait_for(lock, kPatience, [&] { return !pending_.empty() || ended_; }))
        continue;
      if (pending_.empty()) return std::nullopt;
      result = std::move(pending_.front());
      pending_.pop_front();
    }
    changed_.notify_all();
    while (result.wait_for(kPatience) != std::future_status::ready) tick();
    return result.get();
  }

 private:
  void work() {
    for (auto task = take(); task.valid(); task = take()) task();
  }

  std::packaged_task<Result()> take() {
    const std::stop_token stop = stop_.get_token();
    const std::scoped_lock turn(producing_);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop, [&] { return pending_.size() < capacity_ || ended_; });
    if (ended_ || stop.stop_requested()) return {};
    lock.unlock();
    Job job;
    try {
      job = produce_(stop);
    } catch (...) {
      job = [error = std::current_exception()]() -> Result { std::rethrow_exception(error); };
    }
    std::packaged_task<Result()> task;
    lock.lock();
    if (job) {
      task = std::packaged_task<Result()>(std::move(job));
      pending_.push_back(task.get_future());
    } else {
      ended_ = true;
    }
    changed_.notify_all();
    return task;
  }

  Producer produce_;
  size_t capacity_;
  std::stop_source stop_;
  std::mutex producing_, mutex_;
  std::condition_variable_any changed_;
  std::deque<std::future<Result>> pending_;
  bool ended_ = false;
  std::vector<std::jthread> workers_;  // last, so that they are joined first
};

}  // namespace firesight
