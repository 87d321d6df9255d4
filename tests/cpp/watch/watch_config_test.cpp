#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

#include "firesight/base/secrets.hpp"
#include "firesight/watch/watch_config.hpp"
#include "scratch.hpp"

using namespace firesight;

namespace {

std::string source_of(const std::string& written) {
  const Scratch scratch;
  std::ofstream(scratch.path / "c.toml")
      << "[[camera]]\nname = 'a'\nsource = '" << written << "'\n";
  return read_watch_config(scratch.path / "c.toml").cameras.at(0).source;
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
