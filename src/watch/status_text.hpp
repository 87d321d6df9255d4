/// A watcher's status for people and for Prometheus.
#pragma once

#include "watch/store.hpp"

namespace firesight {

std::string status_page(const WatchStatus& status, const std::vector<StoredEvent>& events);
std::string metrics_text(const WatchStatus& status);

}  // namespace firesight
