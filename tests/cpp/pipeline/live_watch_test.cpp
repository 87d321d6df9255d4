// Every thread of a watcher at once, against a server of the test's own. `tests/sanitize thread`
// looks for races in it.
#include <doctest/doctest.h>
#include <httplib.h>

#include <atomic>
#include <random>

#include "firesight/media/image_io.hpp"
#include "firesight/net/http.hpp"
#include "firesight/pipeline/cameras.hpp"
#include "scratch.hpp"

using namespace firesight;
using namespace std::chrono_literals;

namespace {

struct SureOfSmoke final : Detector {
  SureOfSmoke() : Detector({{"smoke"}, {1}, 0.5F, 3}) {}
  [[nodiscard]] Detections predict(const Query& /*query*/) const override {
    return {{{8, 8, 20, 20}, 0.9F}};
  }
};

/// One view, with a grain of its own for each number.
std::string snapshot(unsigned number) {
  Image image(Size{64, 48});
  std::mt19937 view(0);
  std::mt19937 grain(number);
  std::generate_n(image.row(0), 64 * 48 * 3, [&] { return view() % 200 + grain() % 5; });
  return encode_thumbnail(image, 64);
}

/// Cameras, a webhook that fails at first, a language model, and one that never answers.
class Site {
 public:
  Site() {
    using httplib::Request, httplib::Response;
    server_.set_keep_alive_timeout(1);
    server_.Get("/camera", [&](const Request&, Response& response) {
      response.set_content(snapshot(frames_++), "image/jpeg");
    });
    server_.Get("/half", [](const Request&, Response& response) {
      response.set_content(snapshot(0).substr(0, 700), "image/jpeg");
    });
    server_.Get("/silent", [&](const Request&, Response&) {
      ++silent_requests;
      while (!closing_) std::this_thread::sleep_for(5ms);
    });
    server_.Post("/hook", [&](const Request& request, Response& response) {
      const std::scoped_lock lock(mutex_);
      response.status = posts_++ < 2 ? 503 : 200;
      if (response.status == 200) taken_.insert(request.get_header_value("Idempotency-Key"));
    });
    server_.Post("/v1/chat/completions", [](const Request&, Response& response) {
      response.set_content(R"({"choices": [{"message": {"content": "Fog."}}]})", "text/plain");
    });
    url = "http://127.0.0.1:" + std::to_string(server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([&] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
    // The first request sets up httplib's statics, behind guards that the sanitizer cannot see.
    http_get(url + "/half", 1000);
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() {
    closing_ = true;
    server_.stop();
  }

  bool has_taken(const std::vector<std::string>& ids) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::all_of(ids, [&](const std::string& id) { return taken_.contains(id); });
  }

  std::string url;
  std::atomic<int> silent_requests = 0;

 private:
  std::atomic<unsigned> frames_ = 0;
  std::atomic<bool> closing_ = false;
  std::mutex mutex_;
  int posts_ = 0;
  std::set<std::string> taken_;
  httplib::Server server_;
  std::jthread thread_;
};

}  // namespace

TEST_CASE("live cameras alert once each while the page is read, and also after a second run") {
  constexpr size_t kGood = 4;
  const Scratch scratch;
  Site site;
  WatchConfig config{.options = {.store = scratch.path, .listen = "127.0.0.1:0"},
                     .webhooks = {{"hook", site.url + "/hook"}},
                     .second_opinion = OpinionConfig{site.url, "model"}};
  const auto add = [&](const std::string& name, const char* path) {
    config.cameras.push_back(
        {{name, {}, 0.05, 600, 0, {.confirm_seconds = 0.2, .update_seconds = 1}}, site.url + path});
  };
  for (size_t i = 0; i < kGood; ++i) add(std::to_string(i), "/camera");
  add("half", "/half");
  add("missing", "/missing");
  add("silent", "/silent");
  const auto watcher = make_watcher(std::make_shared<SureOfSmoke>(), config);

  std::atomic<int> pages = 0;
  const auto read_pages = [&](const std::stop_token& stop, const char* path) {
    while (!stop.stop_requested()) {
      if (!http_get(watcher->url() + path, 1 << 20).empty()) ++pages;
      static_cast<void>(watcher->status());
      read_messages(scratch.path, [](const Message&) {});
      std::this_thread::sleep_for(20ms);
    }
  };
  const std::jthread page(read_pages, "");
  const std::jthread metrics(read_pages, "metrics");

  std::map<std::string, std::vector<std::string>> ids;
  const auto run_until = [&](const char* kind) {
    const size_t wanted = ids[kind].size() + kGood;
    const auto deadline = std::chrono::steady_clock::now() + 120s;
    std::stop_source stop;
    const auto check = [&](const Progress&) {
      REQUIRE(std::chrono::steady_clock::now() < deadline);
      if (ids[kind].size() >= wanted && site.has_taken(ids[kind]) && pages >= 10)
        stop.request_stop();
    };
    watcher->run(stop.get_token(),
                 {.on_message = [&](const Message& told) { ids[told.kind].push_back(told.id); },
                  .progress = check});
  };
  run_until("opinion");
  run_until("update");

  CHECK(ids["start"].size() == kGood);
  CHECK(site.has_taken(ids["start"]));
  const WatchStatus status = watcher->status();
  CHECK(status.sinks.at(0).failures > 0);
  for (size_t i = 0; i < status.cameras.size(); ++i)
    CHECK((status.cameras[i].searched > 0) == (i < kGood));
}

TEST_CASE("another thread ends a request to a silent server") {
  Site site;
  std::stop_source stop;
  const std::jthread stopper([&] {
    while (site.silent_requests == 0) std::this_thread::sleep_for(1ms);
    stop.request_stop();
  });
  CHECK_THROWS_WITH_AS(http_get(site.url + "/silent", 100, {600, stop.get_token()}),
                       "the request was cancelled", Error);
}
