#include "base/ordered_pool.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>

using namespace firesight;

TEST_CASE("a pool keeps the order, runs only a little ahead, and passes errors on") {
  constexpr int kWorkers = 3;
  std::atomic<int64_t> started = 0;
  OrderedPool<int64_t> pool(kWorkers, 200, [&](int64_t i) {
    ++started;
    std::this_thread::sleep_for(std::chrono::microseconds(i * 37 % 200));
    if (i == 150) throw std::runtime_error("job");
    return i;
  });
  for (int64_t i = 0; i < 200; ++i) {
    if (i == 150) {
      CHECK_THROWS_WITH(pool.next([] {}), "job");
    } else {
      CHECK(pool.next([] {}) == i);
    }
    CHECK(started <= i + 1 + int64_t{2} * kWorkers);
  }
  CHECK_FALSE(pool.next([] {}));
}

TEST_CASE("leaving a pool stops a producer that is waiting") {
  OrderedPool<int> pool(2, [](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::this_thread::yield();
    return OrderedPool<int>::Job();
  });
  int ticks = 0;
  const auto impatient = [&] {
    if (++ticks == 2) throw std::runtime_error("cancelled");
  };
  CHECK_THROWS_WITH(pool.next(impatient), "cancelled");
}
