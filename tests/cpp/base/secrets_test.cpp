#include "firesight/base/secrets.hpp"

#include <doctest/doctest.h>

#include <fstream>

#include "firesight/base/url.hpp"
#include "scratch.hpp"

using namespace firesight;

// Secrets stay known to the process, so each test has its own. Python's urllib, json, html and
// base64 made the encoded forms.
TEST_CASE("a secret is removed in each form that it may come back in") {
  add_secret("k9/\"é& z#");
  for (const std::string form :
       {"k9/\"é& z#", "k9%2F%22%C3%A9%26%20z%23", "k9%2f%22%c3%a9%26+z%23", "k9/%22%C3%A9%26%20z#",
        "k9%252F%2522%25C3%25A9%2526%2520z%2523", R"(k9\/\"\u00e9& z#)", R"(k9/\\\"\\u00e9& z#)",
        "k9/&quot;&#233;&amp; z#", "azkvIsOpJiB6Iw==", "YWRtaW46azkvIsOpJiB6Iw%3D%3D"}) {
    CHECK(remove_secrets("refused (" + form + ") again") == "refused (***) again");
  }
  add_secret("sk-proj-0f1e2d3c4b5a6978");
  CHECK(remove_secrets("Incorrect: sk-proj-0f1e2d...") == "Incorrect: ***...");
  CHECK(remove_secrets("xsk-proj-0f1e2d3c4b5a6978y") == "x***y");
  add_secret("50%41off\\n");
  CHECK(remove_secrets("50%2541off%5Cn and 50%41off\\n") == "*** and ***");
}

TEST_CASE("a short secret leaves ordinary text alone") {
  for (const char* secret : {"", " ", "q", "407", "ridg3"}) add_secret(secret);
  const std::string ordinary = "the quick q answered HTTP 407 on a bridg3s";
  CHECK(remove_secrets(ordinary) == ordinary);
  CHECK(remove_secrets("not ridg3.") == "not ***.");
  CHECK(remove_secrets(R"({"password": "q", "code": 407})") ==
        R"({"password": "***", "code": 407})");
  add_secrets_of("http://eve:zz@cam.test/");
  CHECK(remove_secrets("Basic ZXZlOnp6 is eve:zz, buzz") == "Basic *** is ***, buzz");
}

TEST_CASE("the secrets of an address are learnt, and nothing else of it") {
  add_secrets_of("viewer:Fir%23tree@cam.test/shot?user=viewer&pwd=Larch77&size=1920x1080");
  CHECK(remove_secrets("viewer gave Fir#tree and Larch77 to cam.test for 1920x1080") ==
        "viewer gave *** and *** to cam.test for 1920x1080");
  add_secrets_of("rtsp://cam.test/user=viewer_password=Cedar55_channel=1");
  CHECK(remove_secrets("Cedar55 is wrong") == "*** is wrong");
  add_secret_path("https://hooks.test/services/T0AB12CD3/xoxbWillowAspenBirch?wait=true");
  CHECK(remove_secrets("no services for T0AB12CD3 at xoxbWillowAspenBirch") ==
        "no services for *** at ***");
  add_secret_path("http://cam.test/cameras/ridge-north-1/camera01.jpg");
  CHECK(remove_secrets("ridge-north-1 and camera01") == "ridge-north-1 and camera01");
}

TEST_CASE("each of thousands of secrets that start alike is found") {
  for (int i = 0; i < 5000; ++i) add_secret("Tow" + std::to_string(i * 7 + 100) + "r");
  for (int i = 0; i < 5000; i += 97) {
    CHECK(remove_secrets("a Tow" + std::to_string(i * 7 + 100) + "r b") == "a *** b");
    const std::string other = "Tow" + std::to_string(i * 7 + 101) + "r";
    CHECK(remove_secrets(other) == other);
  }
}

TEST_CASE("a mistyped address is redacted although nobody has added its secrets") {
  CHECK(redact("admin:Oak@cam.test/a.jpg") == "***@cam.test/a.jpg");
  CHECK(redact(" http://admin:O/k@cam.test/a.jpg") == " http://***@cam.test/a.jpg");
  CHECK(redact("http//admin:Oak@cam.test") == "http//***@cam.test");
  CHECK(redact("/home/rtsp:/admin:Oak@cam.test") == "/home/rtsp:/***@cam.test");
  CHECK(redact("cam.test:81/shot?n=1&pwd=Oak") == "cam.test:81/shot?n=1&pwd=***");
  CHECK(remove_secrets("cam.test/s?pwd=Oak: cannot read 'a:Oak@b'. Ask me@home.test") ==
        "cam.test/s?pwd=***: cannot read '***@b'. Ask me@home.test");

  const Scratch scratch;
  const std::string file = scratch.path / "12:30@ridge.jpg";
  std::ofstream(file).put('x');
  CHECK(redact(file) == file);
}
