/// Tells what a server has sent: a picture, video, or words in their place.
#pragma once

#include <cmath>
#include <optional>

#include "net/http_stream.hpp"

namespace firesight {

/// The picture that an answer holds, or nothing where it may be video. Throws LoginError where it
/// says that the login failed, UndecodableError for a page or other text, and Error if it is late.
std::optional<std::string> receive_picture(HttpStream& stream, double deadline_seconds = HUGE_VAL);

/// The picture at a URL, or nothing where something else, such as video, is there.
std::optional<std::string> download_picture(const std::string& url, const NetworkOptions& options);

}  // namespace firesight
