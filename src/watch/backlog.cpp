#include "watch/backlog.hpp"

#include <fmt/ranges.h>

#include "base/json.hpp"

namespace firesight {
namespace {

using Queue = Backlog::Queue;

constexpr int kBacklogVersion = 1;

std::vector<std::string> identities_of(const AlertSink& sink) {
  return sink.identities.empty() ? std::vector{sink.name} : sink.identities;
}

bool matches(const Queue& queue, const AlertSink& sink, size_t rank) {
  if (queue.identities.empty()) return queue.key == sink.name;
  const std::vector<std::string> own = identities_of(sink);
  return rank < std::min(own.size(), queue.identities.size()) && !own[rank].empty() &&
         own[rank] == queue.identities[rank];
}

/// Takes each sink's queue out of `stored`. A sink that has none gets one without a key.
std::vector<Queue> take_own(std::vector<Queue>& stored, const std::vector<AlertSink>& sinks) {
  size_t ranks = 1;
  for (const AlertSink& sink : sinks) ranks = std::max(ranks, sink.identities.size());
  std::vector<Queue> own(sinks.size());
  for (size_t rank = 0; rank < ranks; ++rank) {
    for (size_t i = 0; i < sinks.size(); ++i) {
      const auto fits = [&](const Queue& queue) { return matches(queue, sinks[i], rank); };
      const auto found = std::ranges::find_if(stored, fits);
      if (!own[i].key.empty() || found == stored.end()) continue;
      own[i] = std::move(*found);
      stored.erase(found);
    }
  }
  return own;
}

std::string free_key(const std::vector<Queue>& queues) {
  for (int number = 1;; ++number) {
    std::string key = fmt::format("queue {}", number);
    if (std::ranges::count(queues, key, &Queue::key) == 0) return key;
  }
}

}  // namespace

std::vector<Queue> assign_queues(const Backlog& backlog, const std::vector<AlertSink>& sinks,
                                 std::vector<std::string>& notices) {
  std::vector<Queue> rest = backlog.queues;
  if (sinks.empty()) return rest;
  std::vector<Queue> queues = take_own(rest, sinks);
  std::set<std::string> left;
  for (const Queue& queue : rest) {
    if (!queue.parked) left.insert(queue.ids.begin(), queue.ids.end());
  }

  std::vector<std::string> newcomers;
  for (size_t i = 0; i < sinks.size(); ++i) {
    Queue& queue = queues[i];
    if (queue.key.empty() || queue.parked) {
      newcomers.push_back(sinks[i].name);
      queue.ids.insert(left.begin(), left.end());
    }
    const bool by_place = !queue.key.empty() && queue.identities.empty() &&
                          identities_of(sinks[i]).front().empty() && sinks.size() > 1;
    if (by_place) {
      notices.push_back(fmt::format(
          "an earlier release knew {} only by its place in the file; the messages that waited for "
          "that place ({}) go to the receiver that has it now",
          queue.key, queue.ids.size()));
    }
    queue.identities = identities_of(sinks[i]);
    queue.parked = false;
  }
  for (const auto& [message, taken] : backlog.items) {
    const std::string& id = message.id;
    const auto has = [&](const Queue& queue) { return queue.ids.contains(id); };
    if (taken || !left.contains(id) || std::ranges::any_of(queues, has)) continue;
    for (Queue& queue : queues) queue.ids.insert(id);
  }
  if (!left.empty()) {
    notices.push_back(fmt::format(
        "messages waited for a receiver that has left ({}); {}", left.size(),
        newcomers.empty() ? "they are kept in case it returns, and the others get those that "
                            "would reach nobody"
                          : fmt::format("they go to {}", fmt::join(newcomers, ", "))));
  }

  for (Queue& queue : rest) {
    if (queue.ids.empty() || !(queue.parked || newcomers.empty())) continue;
    queue.parked = true;
    queues.push_back(std::move(queue));
  }
  for (Queue& queue : queues) {
    if (queue.key.empty()) queue.key = free_key(queues);
  }
  return queues;
}

std::string to_json_text(const Backlog& backlog) {
  Json json{{"version", kBacklogVersion}, {"messages", Json::array()}, {"queues", Json::array()}};
  for (const auto& [message, taken] : backlog.items) {
    json["messages"].push_back({{"id", message.id},
                                {"kind", message.kind},
                                {"camera", message.camera},
                                {"event", message.event},
                                {"summary", message.summary},
                                {"json", message.json},
                                {"taken", taken}});
  }
  for (const Queue& queue : backlog.queues) {
    json["queues"].push_back(
        {{"key", queue.key}, {"identities", queue.identities}, {"ids", queue.ids}});
  }
  return dump_json(json);
}

Backlog parse_backlog(std::string_view text) {
  const Json json = parse_json(text);
  return with_json_errors([&] {
    if (json.at("version") != kBacklogVersion) fail("its version is unknown");
    Backlog backlog;
    for (const Json& each : json.at("messages")) {
      const Message message{each.at("id"),    each.at("kind"),    each.at("camera"),
                            each.at("event"), each.at("summary"), each.at("json")};
      if (!is_intact(message)) fail("a message in it is damaged");
      backlog.items.push_back({message, each.at("taken")});
    }
    for (const Json& each : json.at("queues")) {
      backlog.queues.push_back({each.at("key"),
                                each.at("identities").get<std::vector<std::string>>(), false,
                                each.at("ids").get<std::set<std::string>>()});
    }
    return backlog;
  });
}

bool is_intact(const Message& message) {
  const Json json = Json::parse(message.json, nullptr, /*allow_exceptions=*/false);
  const auto is_text = [&](const char* key) { return json.contains(key) && json[key].is_string(); };
  return std::ranges::all_of(std::array{"id", "kind", "camera", "time", "summary"}, is_text) &&
         json["id"] == message.id && json["kind"] == message.kind &&
         (message.kind != "start" || json.contains("event"));
}

}  // namespace firesight
