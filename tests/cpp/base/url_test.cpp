#include "firesight/base/url.hpp"

#include <doctest/doctest.h>

using namespace firesight;

TEST_CASE("redact hides secrets and nothing else") {
  CHECK(redact("rtsp://admin:hunter2@cam.test:554/live") == "rtsp://***@cam.test:554/live");
  CHECK(redact("rtsp://admin:a@b/c#d?@cam.test/live") == "rtsp://***@cam.test/live");
  CHECK(redact("rtsp://admin:12/34@cam.test/live") == "rtsp://***@cam.test/live");
  CHECK(redact("https://token@cam.test/a.jpg") == "https://***@cam.test/a.jpg");
  CHECK(redact("http://cam.test/s?camera=3&usr=me&PWD=x") ==
        "http://cam.test/s?camera=3&usr=***&PWD=***");
  CHECK(redact("http://cam.test/s?t=0123456789abcdef") == "http://cam.test/s?t=***");
  CHECK(redact("rtsp://cam.test/user=a_password=b_channel=1") == "rtsp://cam.test/user=***");
  CHECK(redact("http://cam.test/a@2x.jpg") == "http://cam.test/a@2x.jpg");
  CHECK(redact("photos/key=1@home.jpg") == "photos/key=1@home.jpg");
}
