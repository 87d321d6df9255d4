#include "firesight/pipeline/cameras.hpp"

#include <doctest/doctest.h>

#include "loopback.hpp"
#include "pipeline/made_files.hpp"
#include "pixel_error.hpp"
#include "scratch.hpp"

using namespace firesight;

TEST_CASE("a snapshot URL is a live source, and a video is a recording that ends") {
  const Scratch folder;
  Loopback site;
  site.serve("/now", read_file(made::picture_file(folder.path / "a.png", true), kMaxImageBytes));
  const auto camera = open_source(site.url + "/now", {"a"});
  CHECK(camera->live());
  const Image now = camera->read({}).value().decode(std::identity{}).image;
  CHECK(pixel_error(now, made::frame(0, 0, true)) == 0);

  const auto video = open_source(made::video_file(folder.path / "1465065600.mp4", ".."), {"b"});
  CHECK_FALSE(video->live());
  CHECK(video->read({}).value().time == 1'465'065'600);
  CHECK(video->read({}).value().time == 1'465'065'601);
  CHECK_FALSE(video->read({}));
  CHECK(video->ended());
}

TEST_CASE("a webhook posts a message with its id, token and picture, and reads the answer") {
  std::atomic<int> status = 204;
  Loopback site;
  site.server.Post("/hook", [&](const httplib::Request& request, httplib::Response& response) {
    CHECK(request.get_header_value("Idempotency-Key") == "7-start");
    CHECK(request.get_header_value("Authorization") == "Bearer Alder-9313");
    CHECK(request.body == R"({"id":7,"picture":"data:image/jpeg;base64,anBlZw=="})");
    response.status = status;
    response.set_header("Retry-After", "3");
  });
  const AlertSink sink = webhook({"desk", site.url + "/hook", "Alder-9313"});
  const Message start{"7-start", "start", "ridge", "7", "", R"({"id":7})", "jpeg"};
  CHECK(sink.name == "desk");
  CHECK(sink.send(start, {}).kind == Receipt::Kind::kTaken);
  status = 422;
  CHECK(sink.send(start, {}).kind == Receipt::Kind::kRefused);
  status = 503;
  const Receipt busy = sink.send(start, {});
  CHECK(busy.kind == Receipt::Kind::kLater);
  CHECK(busy.retry_after_seconds == 3);
}

TEST_CASE("trying a webhook tells when it takes a message only without its picture") {
  Loopback site;
  site.server.Post("/small", [](const httplib::Request& request, httplib::Response& response) {
    response.status = request.body.size() > 1000 ? 413 : 200;
  });
  const Receipt pictured = try_webhook({"desk", site.url + "/small"});
  CHECK(pictured.kind == Receipt::Kind::kTaken);
  CHECK(pictured.cause == "the receiver answered HTTP 413");
  CHECK(try_webhook({.name = "desk", .url = site.url + "/small", .picture = false}).cause.empty());
  CHECK(try_webhook({"desk", site.url + "/gone"}).kind == Receipt::Kind::kLater);
}

TEST_CASE("a recording replays to the alert that a watcher raises on the same folder") {
  const Scratch folder;
  const std::filesystem::path frames = folder.path / "ridge";
  made::fire_folder(frames, "...FFFFF");
  const auto detector = std::make_shared<made::RedSquares>();
  const Recording recording = record(*detector, frames);
  CHECK(recording.name == "ridge");
  CHECK(recording.ignition == 1'465'065'600);
  std::string plot;
  for (const Observation& each : recording.observations)
    plot += each.detections.empty() ? '.' : 'F';
  CHECK(plot == "...FFFFF");

  const WatchConfig config{.options = {.store = folder.path / "store", .listen = ""},
                           .cameras = {{{"ridge"}, frames}}};
  make_watcher(detector, config)->run({}, {}, /*once=*/true);
  std::vector<Message> stored;
  read_messages(config.options.store, [&](const Message& each) { stored.push_back(each); });
  REQUIRE(stored.size() == 1);
  CHECK(stored[0].kind == "start");
  CHECK(replay(recording).minutes_to_alert == 2);
  CHECK(doctest::String(stored[0].json.c_str()) ==
        doctest::Contains(R"("started":"2016-06-04T18:42:00)"));
  CHECK(decode_image(stored[0].jpeg).full_size == made::kSize);
}
