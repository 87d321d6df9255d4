#include "firesight/net/http.hpp"

#include <doctest/doctest.h>
#include <httplib.h>

#include <thread>

using namespace firesight;

namespace {

/// Its answers to /drip and /flood never end, and to /mute it gives none.
class Receiver {
 public:
  Receiver() {
    const auto endless = [](size_t bytes) {
      return [bytes](const httplib::Request&, httplib::Response& response) {
        response.status = 202;
        response.set_chunked_content_provider("text/plain", [bytes](size_t, httplib::DataSink& to) {
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
          return to.write(std::string(bytes, ' ').data(), bytes);
        });
      };
    };
    server_.Post("/drip", endless(1));
    server_.Post("/flood", endless(100'000));
    server_.Post("/mute", [this](const auto&, auto&) { closing_.wait(false); });
    server_.Post("/echo", [](const httplib::Request& request, httplib::Response& response) {
      response.status = 403;
      response.set_content("unknown: " + request.get_header_value("Authorization"), "text/plain");
    });
    url = "http://127.0.0.1:" + std::to_string(server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() {
    closing_ = true;
    closing_.notify_all();
    server_.stop();
  }

  std::string url;

 private:
  httplib::Server server_;
  std::atomic<bool> closing_ = false;
  std::jthread thread_;
};

}  // namespace

TEST_CASE("a post ends whatever the receiver does, and a status that has come counts") {
  const Receiver receiver;
  const HttpResponse echo =
      http_post(receiver.url + "/echo", "{}", {"Authorization: Bearer Elm42"});
  CHECK(echo.status == 403);
  CHECK(echo.body == "unknown: Bearer ***");
  CHECK(http_post(receiver.url + "/drip", "{}").status == 202);
  CHECK(http_post(receiver.url + "/flood", "{}").body.size() == 65536);
  CHECK_THROWS_WITH_AS(http_post(receiver.url + "/mute", "{}", {}, {0.1}), "no answer for 0.1 s",
                       Error);
}
