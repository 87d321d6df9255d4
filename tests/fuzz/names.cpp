// Each input is read as a frame's name and as a URL, and then serves as a password.
#include <cmath>

#include "firesight/base/secrets.hpp"
#include "firesight/base/url.hpp"
#include "firesight/data/sequence.hpp"
#include "fuzz.hpp"

using namespace firesight;

void fuzz(std::string_view input) {
  const std::string text(input);
  if (const auto name = parse_frame_name(text)) {
    require(std::isfinite(name->time) && name->camera.size() < text.size(), "a name has a time");
  }
  static_cast<void>(video_of(text));

  require(!is_http_url(text) || is_url(text), "an http URL is a URL");
  require(text.find_first_of("@=") != text.npos || redact(text) == text, "a path is left as it is");
  static_cast<void>(remove_secrets(text));
  require(redact("rtsp://admin:" + text + "@camera/live") == "rtsp://***@camera/live",
          "a password is hidden");
}
