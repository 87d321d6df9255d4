#include "pipeline/download.hpp"

#include "base/text.hpp"
#include "base/wait.hpp"
#include "firesight/base/image_header.hpp"
#include "firesight/base/login.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/events/frame_analyzer.hpp"
#include "firesight/media/image_io.hpp"
#include "net/mjpeg.hpp"

namespace firesight {
namespace {

constexpr size_t kMagicBytes = 32, kLongestText = 4096, kLongestQuote = 200;

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(
      bytes, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\r' && c != '\n'; });
}

/// Many cameras report a fault with the status 200 and a few words, often as JSON.
[[noreturn]] void fail_with_words(std::string_view text) {
  std::string words;
  for (const char c : remove_secrets(trim(text))) {
    const bool space = static_cast<unsigned char>(c) <= ' ';
    if (!space || !words.ends_with(' ')) words += space ? ' ' : c;
  }
  const std::string quote = printable(words, kLongestQuote);
  words = lower(text);
  for (const char* sign :
       {"login", "log in", "password", "unauthori", "authenticat", "credential"}) {
    if (words.find(sign) != words.npos)
      fail<LoginError>("the server refused the login, saying: {}", quote);
  }
  fail<UndecodableError>("the server sent no picture or video, but said: {}", quote);
}

}  // namespace

std::optional<std::string> receive_picture(HttpStream& stream, double deadline_seconds) {
  const double deadline = steady_seconds() + deadline_seconds;
  std::string& body = stream.body();
  // False if the answer has ended.
  const auto receive_while = [&](const auto& wanted) {
    while (wanted()) {
      if (!stream.receive()) return false;
      if (steady_seconds() > deadline) fail("the picture took more than {:g} s", deadline_seconds);
    }
    return true;
  };
  receive_while([&] { return body.size() < kMagicBytes; });
  if (body.empty() || looks_like_image(body)) {
    if (receive_while([&] { return std::ssize(body) <= kMaxImageBytes; }))
      fail("the download is past the limit of {} MiB", kMaxImageBytes >> 20);
    return std::move(body);
  }
  if (trim(body).starts_with('<')) {
    fail<UndecodableError>(
        "the server sent a web page, such as a login page, and no picture or video");
  }
  receive_while([&] { return body.size() < kLongestText && is_text(body); });
  const bool playlist = body.find("#EXTM3U") < kMagicBytes;
  if (body.size() < kLongestText && is_text(body) && !playlist) fail_with_words(body);
  return std::nullopt;
}

std::optional<std::string> download_picture(const std::string& url, const NetworkOptions& options) {
  if (!is_http_url(url)) return std::nullopt;
  HttpStream stream(url, options);
  return MjpegStream::is_at(stream) ? std::nullopt : receive_picture(stream);
}

}  // namespace firesight
