/// Messages, their deliveries, and what each camera needs to go on after a restart.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "base/folder_lock.hpp"
#include "base/wait.hpp"
#include "watch/backlog.hpp"

namespace firesight {

class StoreFile;

/// What is written together or not at all.
struct Entry {
  std::vector<Message> messages;
  std::string camera{};  ///< With `memory`, the camera's whole state. Empty: none.
  std::string memory{};
  /// The messages are about the past. They are stored and shown, but go to no receiver and get no
  /// second opinion.
  bool history = false;
};

struct StoredEvent {
  Message start;  ///< Without its picture.
  bool has_picture = false, ended = false;
  std::string opinion;
};

struct StoreSettings {
  std::function<double()> steady = steady_seconds, wall = wall_seconds;
  double reserve_bytes = 8 << 20;  ///< Kept free in the file, and as much again in its log.
};

/// Any thread may call, and only the constructor throws. The text of all that waits is also held in
/// memory. So sending goes on whatever happens to the file, and a file that is damaged or removed
/// is made anew. Starts that wait have a second copy on disk, for damage while no watcher runs.
/// A sink is given by its index.
class FIRESIGHT_API Store {
 public:
  /// Throws Error if the folder cannot be made, is in use, or is from a newer release.
  Store(WatchOptions options, std::vector<AlertSink> sinks, StoreSettings settings = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  [[nodiscard]] double now() const { return settings_.steady(); }

  [[nodiscard]] std::map<std::string, std::string> memories() const;
  /// For a memory that cannot be read.
  void set_memory_aside(const std::string& camera, const std::string& cause);
  void write(Entry entry);
  /// Writes what is not written yet, to a new file if need be.
  void save();
  /// Saves, applies the retention, and keeps room in the file for when the disk fills.
  void tidy();

  /// What has joined the sink's queue since the last call, oldest first and without pictures.
  [[nodiscard]] std::vector<Message> take_arrivals(size_t sink);
  void delivered(size_t sink, const std::string& id);

  /// The start of the newest open event that has a picture and no opinion.
  [[nodiscard]] std::optional<Message> without_opinion() const;
  [[nodiscard]] std::vector<StoredEvent> recent_events(int count) const;
  [[nodiscard]] std::string picture(const std::string& id) const;
  /// Fills in the store's own figures.
  void report(WatchStatus& status) const;

 private:
  struct Waiting {
    Backlog::Item item;  ///< It has a picture only while that is moved to a new file.
    int64_t order = 0;
    std::set<size_t> sinks{};
  };
  /// What the file does not have yet.
  struct Changes {
    std::deque<Entry> entries;
    std::set<std::pair<size_t, std::string>> deliveries;
    std::set<std::string> cameras;
    std::map<std::string, std::string> damaged_memories;
    bool everything = false;  ///< The file has just been opened.
  };

  void open();
  void close();
  void reopen();
  void adopt(const Backlog& backlog, const std::vector<Backlog::Queue>& queues);
  void enqueue(size_t sink, const Backlog::Item& item);
  [[nodiscard]] std::vector<const Waiting*> in_order() const;
  void flush();
  void write_changes();
  void read_spare();
  void write_spare();
  void note_damage(const std::string& notice);
  /// Runs `work` if the file is open, and notes why it failed, if it did.
  template <class Work>
  bool attempt(const Work& work) const;

  const WatchOptions options_;
  const std::vector<AlertSink> sinks_;
  const StoreSettings settings_;
  mutable std::mutex mutex_;
  std::optional<FolderLock> lock_;
  std::unique_ptr<StoreFile> file_;

  std::map<std::string, Waiting> waiting_;  ///< By id.
  int64_t next_order_ = 0;
  std::vector<Backlog::Queue> queues_;  ///< The sinks', without their ids, and then parked ones.
  std::vector<std::vector<Message>> arrivals_;
  std::map<std::string, std::string> memories_;
  Changes changes_;
  bool spare_stale_ = true;
  double written_at_ = 0;

  mutable std::string error_;
  mutable std::string damage_;  ///< Found in the file, which is not yet set aside.
  std::deque<double> set_aside_at_;
  std::vector<std::string> notices_;
  int64_t damage_count_ = 0;
};

}  // namespace firesight
