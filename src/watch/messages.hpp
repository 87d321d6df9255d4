/// Events and states as messages, and a camera's memory as text. docs/alerts.md describes them.
#pragma once

#include "firesight/watcher.hpp"

namespace firesight {

/// As in 2027-01-02T09:30:00Z.
std::string utc_text(double time);

Message event_message(const std::string& camera, const EventChange& change, double time,
                      const std::vector<std::string>& class_names);
Message opinion_message(const Message& start, const std::string& answer, const std::string& error);
Message health_message(const CameraStatus& status, bool blind);

struct Memory {
  std::vector<Event> events;
  std::optional<double> searched_until{};  ///< For a source that is not live.
  bool told_blind = false;
  std::string position{};  ///< From FrameSource::position.
  std::string views{};     ///< From FrameAnalyzer::save.
};

std::string to_text(const std::string& camera, const Memory& memory);
Memory to_memory(const std::string& text);

}  // namespace firesight
