#include "firesight/watch/watch_config.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

#include "firesight/base/secrets.hpp"
#include "scratch.hpp"

using namespace firesight;

namespace {

WatchConfig config_of(const Scratch& scratch, const std::string& text) {
  std::ofstream(scratch.path / "c.toml") << text;
  return read_watch_config(scratch.path / "c.toml");
}

std::string source_of(const std::string& written) {
  return config_of({}, "[[camera]]\nname = 'a'\nsource = '" + written + "'\n").cameras.at(0).source;
}

}  // namespace

TEST_CASE("a password reaches the camera as it is, wherever it stands in the address") {
  setenv("TEST_PW", "a#b&c+%é@", 1);
  setenv("TEST_PORT", "81", 1);
  setenv("TEST_QUERY", "n=1&m=%20", 1);
  CHECK(source_of("http://h/s?pwd=${TEST_PW}&n=1") == "http://h/s?pwd=a%23b%26c%2B%25%C3%A9@&n=1");
  CHECK(source_of("rtsp://u:${TEST_PW}@h/") == "rtsp://u:a%23b&c+%25%C3%A9%40@h/");
  CHECK(source_of("rtsp://h/password=${TEST_PW}_n=1") ==
        "rtsp://h/password=a%23b%26c+%25%C3%A9@_n=1");
  CHECK(source_of("http://h/s?pwd=x#y z%21") == "http://h/s?pwd=x%23y%20z%21");
  CHECK(source_of("http://h:${TEST_PORT}/s?${TEST_QUERY}&to=a@b") ==
        "http://h:81/s?n=1&m=%20&to=a@b");
  CHECK(source_of("http://u:p#1@h/s?to=a@b") == "http://u:p%231@h/s?to=a@b");
  CHECK(source_of("http://u:p/a=b@h/s") == "http://u:p%2Fa=b@h/s");
  CHECK(remove_secrets("it said a#b&c+%é@ at 81") == "it said *** at 81");
}

TEST_CASE("the watcher's file gives its settings, and each camera may change the shared ones") {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path / "frames");
  setenv("TEST_TOKEN", "Rowan-5521", 1);
  const WatchConfig config = config_of(scratch, R"(
    store = "kept"
    keep_days = 7
    interval_seconds = 60
    [[camera]]
    name = "ridge"
    source = "frames"
    [[camera]]
    name = "valley"
    source = "RTSP://valley.example/1"
    interval_seconds = 5
    threshold = 0.25
    mask = [{name = "chimney", box = [0, 0.25, 0.5, 1]}]
    [[webhook]]
    url = "https://hook.example/"
    token = "${TEST_TOKEN}"
    picture = false
    [second_opinion]
    url = "https://model.example/v1"
    model = "m")");
  CHECK(config.options.store == scratch.path / "kept");
  CHECK(config.options.keep_days == 7);
  const auto &ridge = config.cameras.at(0), &valley = config.cameras.at(1);
  CHECK(ridge.source == (scratch.path / "frames").string());
  CHECK(ridge.camera.interval_seconds == 60);
  CHECK_FALSE(ridge.camera.confirm.threshold);
  CHECK(valley.source == "rtsp://valley.example/1");
  CHECK(valley.camera.interval_seconds == 5);
  CHECK(valley.camera.confirm.threshold == 0.25F);
  CHECK(valley.camera.confirm.masks.at(0).box == Box{0, 0.25, 0.5, 1});
  const WebhookConfig& hook = config.webhooks.at(0);
  CHECK(hook.name == "webhook 1");
  CHECK(hook.token == "Rowan-5521");
  CHECK_FALSE(hook.named);
  CHECK_FALSE(hook.picture);
  CHECK(config.second_opinion.value().model == "m");
}

TEST_CASE("a fault in the watcher's file is told with its line") {
  const std::string camera = "[[camera]]\nname = 'a'\nsource = '.'\n";
  for (const char* fault : {"intervall = 3", "interval_seconds = 0", "tile = 'big'", "tile = ="}) {
    CAPTURE(fault);
    CHECK_THROWS_WITH_AS(config_of({}, camera + fault), doctest::Contains("line 4"), UsageError);
  }
  CHECK_THROWS_WITH_AS(config_of({}, camera + camera), doctest::Contains("line 5"), UsageError);
  CHECK_THROWS_WITH_AS(config_of({}, ""), doctest::Contains("no [[camera]]"), UsageError);
}
