/// Messages, their deliveries, and what each camera needs to go on after a restart.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/folder_lock.hpp"
#include "firesight/watcher.hpp"
#include "watch/database.hpp"

namespace firesight {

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

/// Any thread may call. Once it is open, nothing throws for a failing disk: entries then wait in
/// memory, are sent from there, and are written when that is possible again.
class Store {
 public:
  Store(const WatchOptions& options, std::vector<std::string> sinks);

  [[nodiscard]] std::map<std::string, std::string> memories() const;
  void write(Entry entry);
  /// Applies the retention, and keeps room in the file for when the disk fills.
  void tidy();

  /// The oldest message that the sink is due.
  [[nodiscard]] std::optional<Message> next_for(const std::string& sink) const;
  void delivered(const std::string& sink, const std::string& id);
  /// Sets it aside for an hour, or until the next start.
  void refused(const std::string& sink, const std::string& id);

  /// The start of the newest open event that has a picture and no opinion.
  [[nodiscard]] std::optional<Message> without_opinion() const;
  [[nodiscard]] std::vector<StoredEvent> recent_events(int count) const;
  [[nodiscard]] std::string picture(const std::string& id) const;
  /// Fills in the store's own figures, and what waits for each sink.
  void report(WatchStatus& status) const;

 private:
  using Delivery = std::pair<std::string, std::string>;  ///< A sink and a message's id.

  void open();
  void flush();
  void insert(const Entry& entry);
  void prune();
  void reserve();
  [[nodiscard]] double free_bytes() const;
  [[nodiscard]] double used_bytes() const;
  /// Runs `work` and notes why it failed, if it did.
  template <class Work>
  bool attempt(const Work& work) const;

  WatchOptions options_;
  std::vector<std::string> sinks_;
  FolderLock lock_;
  Database database_;
  mutable std::mutex mutex_;
  mutable std::string error_;
  bool cramped_ = false;  ///< The disk is full.
  std::deque<Entry> unwritten_;
  std::set<Delivery> unrecorded_;     ///< Delivered, which the file does not say yet.
  std::map<Delivery, double> aside_;  ///< Refused, and when to try again.
};

}  // namespace firesight
