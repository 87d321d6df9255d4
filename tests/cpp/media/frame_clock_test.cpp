#include "media/frame_clock.hpp"

#include <doctest/doctest.h>

#include <vector>

using namespace firesight;

namespace {

using Times = std::vector<double>;

Times seconds_of(const std::vector<std::optional<double>>& timestamps, bool may_jump = true) {
  FrameClock clock(0.5, may_jump);
  Times times;
  for (const auto& timestamp : timestamps)
    times.push_back(clock.advance(std::ssize(times), timestamp));
  return times;
}

}  // namespace

TEST_CASE("a video's time goes on through every break in its timestamps") {
  const Times even{0, 0.5, 1, 1.5, 2};
  CHECK(seconds_of({70, 70.5, 3, 3.5, 4}) == even);
  CHECK(seconds_of({70, 70.5, 95000, 95000.5, 95001}) == even);
  CHECK(seconds_of({0, 0.5, 9000, 1.5, 2}) == even);
  CHECK(seconds_of({7, 7, 7, 7, 7}) == even);
  CHECK(seconds_of({0, 0, 1, 1, 2}) == even);
  CHECK(seconds_of({{}, {}, 50, {}, 51}) == even);
}

TEST_CASE("real pauses between frames are kept") {
  CHECK(seconds_of({5, 5.5, 9, 9.25}) == Times{0, 0.5, 4, 4.25});
  CHECK(seconds_of({0, 60, 3660}, /*may_jump=*/false) == Times{0, 60, 3660});
}
