/// The real store and dispatchers on a fake clock, with receivers that are functions.
#pragma once

#include <doctest/doctest.h>
#include <sqlite3.h>

#include <fstream>

#include "scratch.hpp"
#include "watch/dispatcher.hpp"

namespace firesight::test {

inline Message message(const std::string& event, const std::string& kind,
                       const std::string& camera = "ridge") {
  const std::string id = event + '-' + kind;
  const std::string json = R"({"id": ")" + id + R"(", "kind": ")" + kind + R"(", "camera": ")" +
                           camera + R"(", "time": "", "summary": "", "event": {}})";
  return {id, kind, camera, event, "", json, kind == "start" || kind == "update" ? "picture" : ""};
}

struct Answer {
  Receipt receipt{};
  double seconds = 0;
};

inline const Answer kDown{{Receipt::Kind::kLater, "down"}};
inline const Answer kRefusal{{Receipt::Kind::kRefused, "no"}};

class Rig {
 public:
  static constexpr double kStep = 0.25;

  struct Try {
    std::string sink;
    Message message;
    double time;
    bool taken;
  };

  Rig() {
    // In memory where that can be had, as the store waits for the disk after each write.
    if (std::filesystem::is_directory("/dev/shm")) {
      std::filesystem::remove(scratch_.path);
      scratch_.path = "/dev/shm" / scratch_.path.filename();
    }
    options.store = scratch_.path;
  }

  /// Ends the run as a kill does.
  void kill() {
    exchanges_.clear();
    dispatchers.clear();
    store.reset();
  }

  void start(std::vector<AlertSink> sinks) {
    kill();
    sinks_ = std::move(sinks);
    store.emplace(options, sinks_,
                  StoreSettings{[this] { return now; }, [this] { return now + wall_offset; }, 0});
    for (const AlertSink& sink : sinks_) dispatchers.emplace_back(sink, *store, dispatchers.size());
  }

  /// Does what a watcher's threads do.
  void pass(double seconds) {
    for (const double end = now + seconds; now < end; now += kStep) {
      while (step()) {
      }
      if (now < tidied_ + 5) continue;
      store->tidy();
      tidied_ = now;
    }
  }

  void write(const Message& message) { store->write({{message}}); }

  /// The ids that the sink took, in order.
  [[nodiscard]] std::vector<std::string> taken(const std::string& sink) const {
    std::vector<std::string> ids;
    for (const Try& each : tries) {
      if (each.taken && each.sink == sink) ids.push_back(each.message.id);
    }
    return ids;
  }

  [[nodiscard]] WatchStatus status() const {
    WatchStatus status;
    store->report(status);
    return status;
  }

  [[nodiscard]] std::filesystem::path file() const { return options.store / "alerts.sqlite"; }

  /// Runs SQL on the store's file, as another program. False if it failed.
  bool edit(const std::string& sql) const {
    sqlite3* database = nullptr;
    sqlite3_open_v2(file().c_str(), &database, SQLITE_OPEN_READWRITE, nullptr);
    const int code = sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr);
    sqlite3_close(database);
    return code == SQLITE_OK;
  }

  /// Overwrites one page of the file. No store may be open.
  void spoil_page(int64_t page) const {
    std::filesystem::remove(file().string() + "-wal");
    std::fstream stream(file(), std::ios::in | std::ios::out | std::ios::binary);
    stream.seekp(page * 4096) << std::string(4096, 'x');
  }

 private:
  struct Exchange {
    size_t sink;
    std::string id;
    Receipt receipt;
    double end;
  };

  /// Whether an exchange ended.
  bool step() {
    for (size_t sink = 0; sink < sinks_.size(); ++sink) {
      const Dispatcher::Plan plan = dispatchers[sink].plan();
      for (Exchange& each : exchanges_) {
        if (each.sink == sink && std::ranges::count(plan.cancel, each.id) > 0)
          each = {sink, each.id, kDown.receipt, now};
      }
      for (const Message& message : plan.send) {
        const auto [receipt, seconds] = answer(sinks_[sink].name, message);
        tries.push_back({sinks_[sink].name, message, now, receipt.kind == Receipt::Kind::kTaken});
        exchanges_.push_back({sink, message.id, receipt, now + seconds});
      }
    }
    const auto ended = [&](const Exchange& each) { return each.end <= now; };
    for (const Exchange& each : exchanges_) {
      if (ended(each)) dispatchers[each.sink].finish(each.id, each.receipt);
    }
    return std::erase_if(exchanges_, ended) > 0;
  }

  Scratch scratch_;
  std::vector<AlertSink> sinks_;
  std::vector<Exchange> exchanges_;
  double tidied_ = 0;

 public:
  double now = 0, wall_offset = 1.8e9;
  WatchOptions options;
  std::function<Answer(const std::string& sink, const Message&)> answer =
      [](const std::string&, const Message&) { return Answer{}; };
  std::vector<Try> tries;
  std::optional<Store> store;
  std::deque<Dispatcher> dispatchers;
};

}  // namespace firesight::test
