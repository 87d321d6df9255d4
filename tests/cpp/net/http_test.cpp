#include "firesight/net/http.hpp"

#include <doctest/doctest.h>

#include <future>

#include "firesight/base/login.hpp"
#include "loopback.hpp"

using namespace firesight;

TEST_CASE("a download follows redirects, and ends at its limit or when it has enough") {
  Loopback site;
  const std::string large(3 << 20, 'x');
  site.serve("/small", "hello");
  site.serve("/large", large);
  site.server.Get("/moved", [](auto&, httplib::Response& out) { out.set_redirect("/small"); });
  CHECK(http_get(site.url + "/moved", 5) == "hello");
  CHECK_THROWS_WITH_AS(http_get(site.url + "/large", 1 << 20), doctest::Contains("1 MiB"), Error);
  const std::string head = http_get(site.url + "/large", 4 << 20, {},
                                    [](std::string_view body) { return body.empty(); });
  CHECK(!head.empty());
  CHECK(head.size() < large.size());
  CHECK_THROWS_WITH_AS(http_get(site.url + "/missing", 5), doctest::Contains("404"), Error);
}

TEST_CASE("a download answers a challenge with the login in its URL") {
  Loopback site;
  site.server.Get("/", [](const httplib::Request& request, httplib::Response& response) {
    const bool right = request.get_header_value("Authorization") == "Basic YW5uOkJpcmNoNzc=";
    response.status = right ? 200 : 401;
    response.set_header("WWW-Authenticate", R"(Basic realm="camera")");
    response.set_content("picture", "text/plain");
  });
  CHECK(http_get(std::string(site.url).insert(7, "ann:Birch77@"), 100) == "picture");
  CHECK_THROWS_AS(http_get(site.url, 100), LoginError);
}

TEST_CASE("a connection stays open between posts, and follows no redirect") {
  Loopback site;
  site.server.Post("/port", [](const httplib::Request& request, httplib::Response& response) {
    response.status = 307;
    response.set_header("Location", "/elsewhere");
    response.set_header("Retry-After", "1.5");
    response.set_content(request.body + std::to_string(request.remote_port), "text/plain");
  });
  HttpConnection connection;
  const HttpResponse first = connection.post(site.url + "/port", "[]", {}, {});
  CHECK(first.status == 307);
  CHECK(first.body.starts_with("[]"));
  CHECK(first.retry_after_seconds == 1.5);
  CHECK(connection.post(site.url + "/port", "[]", {}, {}).body == first.body);
  CHECK_THROWS_AS(connection.post(site.url, "[]", {"A: b\r\nC: d"}, {}), UsageError);
}

TEST_CASE("a post ends whatever the receiver does, and a status that has come counts") {
  Loopback receiver;
  const auto endless = [](size_t bytes) {
    return [bytes](const httplib::Request&, httplib::Response& response) {
      response.status = 202;
      response.set_chunked_content_provider("text/plain", [bytes](size_t, httplib::DataSink& to) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        return to.write(std::string(bytes, ' ').data(), bytes);
      });
    };
  };
  receiver.server.Post("/drip", endless(1));
  receiver.server.Post("/flood", endless(100'000));
  receiver.server.Post("/echo", [](const httplib::Request& request, httplib::Response& response) {
    response.status = 403;
    response.set_content("unknown: " + request.get_header_value("Authorization"), "text/plain");
  });
  // It answers only once the test is over.
  std::promise<void> over;
  receiver.server.Post("/mute", [end = over.get_future().share()](auto&, auto&) { end.wait(); });

  const HttpResponse echo =
      http_post(receiver.url + "/echo", "{}", {"Authorization: Bearer Elm42"});
  CHECK(echo.status == 403);
  CHECK(echo.body == "unknown: Bearer ***");
  CHECK(http_post(receiver.url + "/drip", "{}").status == 202);
  CHECK(http_post(receiver.url + "/flood", "{}").body.size() == 65536);
  CHECK_THROWS_WITH_AS(http_post(receiver.url + "/mute", "{}", {}, {0.1}), "no answer for 0.1 s",
                       Error);
}
