#include "firesight/net/chat.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"
#include "loopback.hpp"

namespace firesight {
namespace {

/// Asks a server whose model spends `needed` tokens on `content`, and has room for `context`.
std::string opinion_from(int needed, int context, const std::string& content) {
  Loopback site;
  site.server.Post("/v1/chat/completions", [&](const httplib::Request& in, httplib::Response& out) {
    const std::string key = R"("max_tokens":)";
    const int limit = std::stoi(in.body.substr(in.body.find(key) + key.size()));
    out.status = limit > context ? 400 : 200;
    out.body = R"({"choices":[{"message":{"content":")" + content + R"("},"finish_reason":")" +
               (limit < needed ? "length" : "stop") + R"("}]})";
  });
  return ask_about_jpeg({.url = site.url, .model = "m"}, "Smoke?", "jpeg");
}

TEST_CASE("a second opinion has room to think, and is only the answer") {
  CHECK(opinion_from(5000, 32768, "<think>Fog?</think> Smoke.") == "Smoke.");
  CHECK(opinion_from(20, 2048, "Smoke.") == "Smoke.");
  CHECK_THROWS_WITH_AS(opinion_from(9000, 32768, "<think>Fog?"),
                       doctest::Contains("not finished after 8192 tokens"), Error);
  CHECK_THROWS_WITH_AS(opinion_from(20, 32768, "<think>Fog?</think>"),
                       doctest::Contains("no answer"), Error);
}

TEST_CASE("a chat request carries its key, settings and picture, and the reply comes in parts") {
  Loopback site;
  site.server.Post("/v1/chat/completions", [](const httplib::Request& in, httplib::Response& out) {
    CHECK(in.get_header_value("Authorization") == "Bearer sk-juniper-1234");
    CHECK(
        in.body ==
        R"({"model":"m","temperature":0.5,"top_k":3,"max_tokens":9,"messages":[{"role":"user",)"
        R"("content":[{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,anBlZw=="}},)"
        R"({"type":"text","text":"Is it \"smoke\"?"}]}]})");
    out.body = R"({"model": "m-7b", "choices": [{"finish_reason": "stop", "message":
                  {"content": "Yes, sk-juniper-1234", "reasoning_content": "It is grey."}}]})";
  });
  ChatClient client({.url = site.url,
                     .model = "m",
                     .api_key = "sk-juniper-1234",
                     .temperature = 0.5,
                     .extra = R"({"top_k": 3})"});
  const Reply reply = client.ask({R"(Is it "smoke"?)", jpeg_data_url("jpeg"), {}, 9});
  CHECK(reply.text == "Yes, ***");
  CHECK(reply.reasoning == "It is grey.");
  CHECK(reply.finish_reason == "stop");
  CHECK(reply.model == "m-7b");
  CHECK_THROWS_AS(ChatClient({.url = site.url, .model = "m", .temperature = 3}), UsageError);
}

TEST_CASE("a busy server is asked again, a bad request is not, and a wrong key ends the run") {
  std::atomic<int> status = 0, requests = 0;
  Loopback site;
  site.server.Post("/v1/chat/completions", [&](const httplib::Request&, httplib::Response& out) {
    ++requests;
    out.status = status;
    out.set_header("Retry-After", "0.001");
    out.body = R"({"error": {"message": "no"}})";
  });
  ChatClient client({.url = site.url, .model = "m", .retries = 2});
  status = 503;
  CHECK(client.ask({"?"}).error == "HTTP 503: no");
  CHECK(requests.exchange(0) == 3);
  status = 400;
  CHECK(client.ask({"?"}).error == "HTTP 400: no");
  CHECK(requests == 1);
  status = 401;
  CHECK_THROWS_WITH_AS(client.ask({"?"}), doctest::Contains("wants a key"), Error);
}

}  // namespace
}  // namespace firesight
