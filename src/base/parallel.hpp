/// Short jobs on a few threads.
#pragma once

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "base/fail.hpp"

namespace firesight {

/// 0 becomes the number of cores.
inline int threads_or_all(int threads) {
  check_range("threads", threads, 0, 1024);
  static const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  return threads > 0 ? threads : cores;
}

/// Runs jobs 0 to `count - 1` on up to `threads` threads, this one included. Each thread calls
/// `make_worker()` once, for a function that does one job and keeps its own scratch memory.
template <class MakeWorker>
void share_jobs(int64_t count, int64_t threads, const MakeWorker& make_worker) {
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    auto worker = make_worker();
    for (int64_t job = next++; job < count; job = next++) worker(job);
  };
  std::vector<std::future<void>> helpers;
  for (int64_t i = 1; i < std::min(threads, count); ++i)
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace firesight
