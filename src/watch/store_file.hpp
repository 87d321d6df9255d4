/// The store's SQLite file: its tables, their migration and their queries.
#pragma once

#include <array>

#include "watch/database.hpp"
#include "watch/store.hpp"

namespace firesight {

class NewerStore : public Error {
 public:
  using Error::Error;
};

/// For one thread at a time. Everything may throw Error, and DamagedDatabase among them.
class StoreFile {
 public:
  /// Opens, makes or migrates it. Throws NewerStore for a format that is not known yet.
  StoreFile(const WatchOptions& options, const StoreSettings& settings);

  static std::filesystem::path path_in(const std::filesystem::path& folder);
  /// Renames the folder's file, which must be closed, and gives its new name.
  static std::string set_aside(const std::filesystem::path& folder);
  /// Whether the file or its log has been removed or replaced since it was opened.
  [[nodiscard]] bool moved() const { return inodes() != inodes_; }
  void leave_untouched() const { database_.leave_untouched(); }

  struct Contents {
    Backlog backlog;
    std::map<std::string, std::string> memories;
    std::vector<std::string> damaged_records;  ///< A sentence for each.
    std::string damage;                        ///< Why only a part could be read.
  };
  /// All that can be read of what waits and of the cameras' memories.
  [[nodiscard]] Contents load() const;

  /// What `work` changes is written together or not at all.
  void transaction(const std::function<void()>& work);
  /// Leaves a message that is there already as it is.
  void insert(const Message& message, bool history);
  void replace_queues(const std::vector<Backlog::Queue>& queues);
  void enqueue(const std::string& key, const std::string& id);
  void dequeue(const std::string& key, const std::string& id);
  void mark_taken(const std::string& id);
  void remember(const std::string& camera, const std::string& memory);
  void keep_damaged_memory(const std::string& camera, const std::string& memory);

  void prune();
  /// Keeps room in the file for when the disk fills.
  void reserve();
  [[nodiscard]] bool cramped() const { return cramped_; }
  [[nodiscard]] double used_bytes() const;

  [[nodiscard]] bool has(const std::string& id) const;
  [[nodiscard]] std::string picture(const std::string& id) const;
  [[nodiscard]] std::optional<Message> without_opinion() const;
  [[nodiscard]] std::vector<StoredEvent> recent_events(int count) const;

 private:
  [[nodiscard]] std::array<uint64_t, 2> inodes() const;
  [[nodiscard]] double free_bytes() const;
  /// The time that messages age by. It follows the steady clock, so that no jump ages them.
  [[nodiscard]] double own_time() const { return settings_.steady() + clock_offset_; }
  void start_clock();

  const WatchOptions& options_;
  const StoreSettings& settings_;
  Database database_;
  std::array<uint64_t, 2> inodes_{};
  double clock_offset_ = 0;
  bool cramped_ = false;  ///< The disk is full.
};

}  // namespace firesight
