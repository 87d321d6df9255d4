#include "net/mjpeg.hpp"

#include <utility>

#include "base/text.hpp"
#include "base/wait.hpp"
#include "firesight/base/image_header.hpp"

namespace firesight {
namespace {

constexpr auto kNone = std::string::npos;
constexpr std::string_view kStart = "\xFF\xD8\xFF", kEnd = "\xFF\xD9";
constexpr uint8_t kFill = 0xFF, kStartOfImage = 0xD8, kEndOfImage = 0xD9, kStartOfScan = 0xDA;

/// A stuffed zero and the restart markers have no length after them.
bool stands_alone(uint8_t marker) { return marker <= 1 || (marker >= 0xD0 && marker <= 0xD7); }

}  // namespace

std::optional<std::string> JpegSplitter::take(std::string& bytes) {
  const auto byte = [&](size_t at) { return static_cast<uint8_t>(bytes[at]); };
  const auto cut = [&](size_t length) {
    std::string front = bytes.substr(0, length);
    bytes.erase(0, length);
    read_until_ = 0;
    in_scan_ = false;
    return front;
  };
  while (true) {
    if (read_until_ == 0) {
      const size_t start = bytes.find(kStart);
      bytes.erase(0, start != kNone ? start : bytes.size() - std::min<size_t>(bytes.size(), 2));
      if (start == kNone) return std::nullopt;
      read_until_ = 2;
    }
    if (read_until_ >= bytes.size()) return std::nullopt;
    const size_t at = read_until_ = std::min(bytes.find('\xFF', read_until_), bytes.size());
    if (at + 2 > bytes.size()) return std::nullopt;
    const uint8_t marker = byte(at + 1);
    if (marker == kFill || stands_alone(marker)) {
      ++read_until_;
    } else if (marker == kEndOfImage && in_scan_) {
      return cut(at + 2);
    } else if (marker == kStartOfImage && in_scan_) {
      // It lacks its end marker. The decoder will tell whether it lacks more.
      const std::string picture = cut(at);
      return picture.substr(0, picture.rfind("\r\n--")).append(kEnd);
    } else if (marker == kStartOfImage || marker == kEndOfImage || marker < 0xC0) {
      cut(at);  // other data, such as sound, that happened to start as a picture does
    } else if (at + 4 > bytes.size()) {
      return std::nullopt;
    } else {
      // Skipping a segment by its length also skips the thumbnail that it may hold.
      read_until_ = at + 2 + (size_t{byte(at + 2)} << 8 | byte(at + 3));
      in_scan_ |= marker == kStartOfScan;
    }
  }
}

bool MjpegStream::is_at(HttpStream& stream) {
  const std::string type = stream.content_type();
  if (type.starts_with("multipart/") || type.ends_with("motion-jpeg") || type.ends_with("mjpeg"))
    return true;
  while (stream.body().size() < 4 && stream.receive()) {
  }
  return trim(stream.body()).starts_with("--");
}

MjpegStream::MjpegStream(HttpStream stream, double timeout_seconds)
    : stream_(std::move(stream)), timeout_(timeout_seconds) {}

std::optional<std::string> MjpegStream::next() {
  const double deadline = steady_seconds() + timeout_;
  do {
    if (auto picture = splitter_.take(stream_.body())) return picture;
    if (steady_seconds() > deadline) fail("the stream held no whole JPEG for {:g} s", timeout_);
    if (std::ssize(stream_.body()) > kMaxImageBytes)
      fail("a picture in the stream is past the limit of {} MiB", kMaxImageBytes >> 20);
  } while (stream_.receive());
  if (stream_.body().starts_with(kStart)) fail("the stream ended within a picture");
  return std::nullopt;
}

}  // namespace firesight
