/// Serves the status page, its pictures and the metrics.
#pragma once

#include <atomic>
#include <thread>

#include "watch/store.hpp"

namespace httplib {
class Server;
}

namespace firesight {

struct Address {
  std::string host;
  int port = 0;

  /// From HOST:PORT. Throws UsageError for anything else.
  explicit Address(const std::string& text);
};

class StatusServer {
 public:
  /// `allowed_hosts` is as in WatchOptions. The store must outlive it.
  StatusServer(const Address& address, const std::vector<std::string>& allowed_hosts,
               const Store& store, const std::function<WatchStatus()>& status);
  StatusServer(const StatusServer&) = delete;
  StatusServer& operator=(const StatusServer&) = delete;
  ~StatusServer();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::atomic<bool> returned_ = false;
  std::thread thread_;
};

}  // namespace firesight
