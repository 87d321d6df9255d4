/// An HTTP server of a test's own, on a free port of this machine.
#pragma once

#include <httplib.h>

#include <string>
#include <thread>

/// Give `server` its handlers before the first request. Whatever they use must outlive this object.
class Loopback {
 public:
  Loopback() : url("http://127.0.0.1:" + std::to_string(server.bind_to_any_port("127.0.0.1"))) {
    thread_ = std::jthread([this] { server.listen_after_bind(); });
    while (!server.is_running()) std::this_thread::yield();
  }
  Loopback(const Loopback&) = delete;
  Loopback& operator=(const Loopback&) = delete;
  ~Loopback() { server.stop(); }

  /// Answers each GET of `path` with these bytes.
  void serve(const std::string& path, const std::string& bytes, const char* type = "text/plain") {
    server.Get(path, [=](const httplib::Request&, httplib::Response& response) {
      response.set_content(bytes, type);
    });
  }

  httplib::Server server;
  const std::string url;

 private:
  std::jthread thread_;
};
