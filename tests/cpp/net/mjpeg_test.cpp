#include "net/mjpeg.hpp"

#include <doctest/doctest.h>

#include <vector>

using namespace firesight;
using namespace std::string_literals;

TEST_CASE("pictures are found in a stream however it is cut into pieces") {
  const std::string scan = "\xFF\xDA\0\2ab\xFF\0c\xFF\xD0z"s, end = "\xFF\xD9";
  const std::string plain = "\xFF\xD8" + scan + end;
  const std::string with_thumbnail = "\xFF\xD8\xFF\xE1\0\x12"s + plain + scan + end;
  const std::string sound = "\xFF\xFF\xD8\xFF\x7F\xFF";
  const std::string stream = "Content-Length: 1\r\n\r\n" + with_thumbnail + "\r\n--a\r\n\r\n" +
                             sound + "\r\n--a\r\n\r\n\xFF\xD8" + scan + "\r\n--a\r\n\r\n" + plain;
  for (size_t piece = 1; piece <= stream.size(); ++piece) {
    JpegSplitter splitter;
    std::string bytes;
    std::vector<std::string> pictures;
    for (size_t at = 0; at < stream.size(); at += piece) {
      bytes += stream.substr(at, piece);
      while (auto picture = splitter.take(bytes)) pictures.push_back(*picture);
    }
    CHECK(pictures == std::vector{with_thumbnail, plain, plain});
  }
}
