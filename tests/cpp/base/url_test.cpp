#include "firesight/base/url.hpp"

#include <doctest/doctest.h>

#include "firesight/base/error.hpp"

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

TEST_CASE("a fingerprint is read in the forms that tools print") {
  std::string plain, printed = "sha256 Fingerprint=";
  for (int i = 0; i < 32; ++i) {
    plain += "a7";
    printed += i == 0 ? "A7" : ":A7";
  }
  CHECK(parse_fingerprint(printed) == plain);
  CHECK_THROWS_AS(parse_fingerprint(plain.substr(0, 40)), UsageError);
  CHECK_THROWS_AS(parse_fingerprint("camera.pem"), UsageError);
  CHECK_NOTHROW(check_certificate(plain, "rtsps://cam.test/live"));
  CHECK_THROWS_AS(check_certificate(plain, "rtsp://cam.test/live"), UsageError);
}

TEST_CASE("a URL starts with a scheme, in either case") {
  for (const char* url : {"http://cam.test", "HTTPS://cam.test/a.jpg"}) {
    CHECK(is_url(url));
    CHECK(is_http_url(url));
  }
  CHECK(is_url("rtsp://cam.test"));
  CHECK_FALSE(is_http_url("rtsp://cam.test"));
  for (const char* path : {"", "://a", "http.jpg", "saved/http://a", R"(C:\a.jpg)"}) {
    CHECK_FALSE(is_url(path));
    CHECK_FALSE(is_http_url(path));
  }
}
