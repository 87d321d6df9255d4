#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <ctime>
#include <thread>

#include "firesight/base/file.hpp"
#include "firesight/data/sequence.hpp"
#include "firesight/pipeline/cameras.hpp"
#include "scratch.hpp"

using namespace firesight;
using namespace std::chrono_literals;

namespace {

constexpr int64_t kAugust = 1'786'712'700;  // 2026-08-14T13:05:00Z

struct Folder : Scratch {
  /// Nothing is decoded here, so any bytes will do.
  void add(const std::string& name, int64_t written) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::FILE* file = std::fopen((path / name).c_str(), "w");
    std::fputs(name.c_str(), file);
    std::fclose(file);
    const std::array<timespec, 2> times{{{written, 0}, {written, 0}}};
    utimensat(AT_FDCWD, (path / name).c_str(), times.data(), 0);
  }
  [[nodiscard]] std::shared_ptr<FrameSource> open(const std::string& zone = {}) const {
    return open_source(path, {.name = "a", .timezone = zone});
  }
};

std::vector<Frame> drain(FrameSource& source) {
  std::vector<Frame> frames;
  while (std::optional<Frame> frame = source.read({})) frames.push_back(*frame);
  return frames;
}

}  // namespace

TEST_CASE("each way to name a frame gives its time") {
  for (const char* name : {"1786712700", "a_1786712700000", "a_2608141305", "a_202608141305",
                           "20260814_130500", "2026-08-14T13-05-00Z", "2026-08-14 13.05"}) {
    CHECK(parse_frame_name(name + std::string(".jpg")).value().time == kAugust);
  }
  CHECK(parse_frame_name("2026081413.jpg").value().time == kAugust - 300);
  CHECK(!parse_frame_name("01022012_130500.jpg"));
}

TEST_CASE("names in local time follow their zone, also in the hour that comes twice") {
  const Folder folder;
  folder.add("20260814_150500.jpg", 1);
  folder.add("20260814T130600Z.jpg", 1);
  const std::vector frames = drain(*folder.open("Europe/Madrid"));
  CHECK(frames.at(0).time == kAugust);
  CHECK(frames.at(1).time == kAugust + 60);
  const double twice = parse_frame_name("20261025_023000.jpg").value().time;
  CHECK(from_local_time(twice, "Europe/Madrid", twice - 7100) == twice - 7200);
  CHECK(from_local_time(twice, "Europe/Madrid", twice - 3500) == twice - 3600);
  CHECK_THROWS_AS(from_local_time(0, "Mars/Olympus", 0), UsageError);
}

TEST_CASE("file times stand in for names that count, are dates in ten digits, or are to come") {
  const Folder counter;
  const Folder dates;
  for (int64_t i = 0; i < 4; ++i) {
    counter.add(std::to_string(1'000'000'001 + i) + ".jpg", kAugust + 60 * i);
    dates.add(std::to_string(1'708'141'305 + i) + ".jpg", 1'502'715'900 + 60 * i);
  }
  CHECK(drain(*counter.open()).back().time == kAugust + 180);
  CHECK(drain(*dates.open()).front().time == 1'502'715'900);
  dates.add("20990101_000000.jpg", kAugust);
  CHECK(drain(*dates.open()).back().time == kAugust);
}

TEST_CASE("a restart searches what it has not, whatever its time, and nothing twice") {
  for (const int64_t count : {5, 1100}) {
    const Folder folder;
    for (int64_t i = 0; i < count; ++i) folder.add(std::to_string(kAugust + 60 * i) + ".jpg", 1);
    const auto first = folder.open();
    for (int64_t i = 0; i < count - 2; ++i) first->read({});
    std::this_thread::sleep_for(20ms);
    folder.add(std::to_string(kAugust - 600) + ".jpg", 1);
    const auto second = folder.open();
    second->resume(first->position());
    CHECK(drain(*second).size() == 3);
    const auto third = folder.open();
    third->resume(second->position());
    CHECK(drain(*third).empty());
  }
}

TEST_CASE("old pictures are history, but not those that a camera with a wrong clock sends") {
  const Folder folder;
  const int64_t now = std::time(nullptr);
  folder.add("1465065600.jpg", 1'465'065'600);
  folder.add("1465065660.jpg", now - 60);
  folder.add(std::to_string(now - 7200) + ".jpg", now - 7200);
  std::this_thread::sleep_for(50ms);
  const auto source = folder.open();
  source->follow();
  const std::vector frames = drain(*source);
  CHECK(frames.at(0).history);
  CHECK(!frames.at(1).history);
  CHECK(!frames.at(2).history);
  folder.add("1465065720.jpg", 1'465'065'720);
  CHECK(!drain(*source).at(0).history);
}
