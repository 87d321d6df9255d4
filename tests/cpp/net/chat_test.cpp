#include <doctest/doctest.h>
#include <httplib.h>

#include <thread>

#include "firesight/base/error.hpp"
#include "firesight/net/chat.hpp"

namespace firesight {
namespace {

/// Asks a server whose model spends `needed` tokens on `content`, and has room for `context`.
std::string opinion_from(int needed, int context, const std::string& content) {
  httplib::Server server;
  server.Post("/v1/chat/completions", [&](const httplib::Request& in, httplib::Response& out) {
    const std::string key = R"("max_tokens":)";
    const int limit = std::stoi(in.body.substr(in.body.find(key) + key.size()));
    out.status = limit > context ? 400 : 200;
    out.body = R"({"choices":[{"message":{"content":")" + content + R"("},"finish_reason":")" +
               (limit < needed ? "length" : "stop") + R"("}]})";
  });
  const int port = server.bind_to_any_port("127.0.0.1");
  const std::jthread serving([&](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { server.stop(); });
    server.listen_after_bind();
  });
  while (!server.is_running()) std::this_thread::yield();
  return ask_about_jpeg({.url = "http://127.0.0.1:" + std::to_string(port), .model = "m"}, "Smoke?",
                        "jpeg");
}

TEST_CASE("a second opinion has room to think, and is only the answer") {
  CHECK(opinion_from(5000, 32768, "<think>Fog?</think> Smoke.") == "Smoke.");
  CHECK(opinion_from(20, 2048, "Smoke.") == "Smoke.");
  CHECK_THROWS_WITH_AS(opinion_from(9000, 32768, "<think>Fog?"),
                       doctest::Contains("not finished after 8192 tokens"), Error);
  CHECK_THROWS_WITH_AS(opinion_from(20, 32768, "<think>Fog?</think>"),
                       doctest::Contains("no answer"), Error);
}

}  // namespace
}  // namespace firesight
