/// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

namespace firesight {

class Random {
 public:
  /// Each (seed, stream, index) gives a sequence of its own, so work can be drawn in any order.
  explicit Random(uint64_t seed, uint64_t stream = 0, uint64_t index = 0) {
    std::seed_seq words{seed, seed >> 32, stream, stream >> 32, index};
    engine_.seed(words);
  }

  /// In [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }
  double log_uniform(double low, double high) {
    return std::exp(uniform(std::log(low), std::log(high)));
  }
  bool chance(double probability) { return uniform() < probability; }
  /// In [0, count).
  template <class Integer>
  Integer below(Integer count) {
    return static_cast<Integer>(engine_() % static_cast<uint64_t>(count));
  }
  template <class T>
  const T& pick(const std::vector<T>& items) {
    return items[below(items.size())];
  }
  /// `count` different numbers below `total`, or all of them, ascending (Floyd's method).
  std::vector<int64_t> choose(int64_t count, int64_t total) {
    std::set<int64_t> chosen;
    for (int64_t last = std::max<int64_t>(total - count, 0); last < total; ++last) {
      if (!chosen.insert(below(last + 1)).second) chosen.insert(last);
    }
    return {chosen.begin(), chosen.end()};
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace firesight
