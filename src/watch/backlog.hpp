/// The messages that wait, and whose they are when the sinks have changed since they were stored.
#pragma once

#include <set>

#include "firesight/watcher.hpp"

namespace firesight {

struct Backlog {
  struct Item {
    Message message;     ///< Without its pictures.
    bool taken = false;  ///< By any sink.
  };
  struct Queue {
    std::string key;  ///< In the store's file.
    /// As in AlertSink. Format 1 has none, and its key is the sink's name.
    std::vector<std::string> identities{};
    bool parked = false;  ///< Its sink has left. It is kept in case that returns.
    std::set<std::string> ids{};
  };

  std::vector<Item> items;  ///< Oldest first.
  std::vector<Queue> queues;
};

/// Gives one queue for each sink, in their order, and then those of no sink. The queue of a sink
/// that has left goes to the sinks that are new, as one of them may be its successor. With none it
/// is parked, and only messages that would reach nobody go to the others. `notices` is told of
/// both.
std::vector<Backlog::Queue> assign_queues(const Backlog& backlog,
                                          const std::vector<AlertSink>& sinks,
                                          std::vector<std::string>& notices);

std::string to_json_text(const Backlog& backlog);
/// Throws Error for a damaged text.
Backlog parse_backlog(std::string_view text);

/// Whether its JSON is whole and is about this message.
FIRESIGHT_API bool is_intact(const Message& message);

}  // namespace firesight
