/// Video from any camera that firesight can read. Link `firesight::pipeline`.
#pragma once

#include "firesight/media/video.hpp"

namespace firesight {

/// As VideoReader's constructor, but logins, redirects, Motion JPEG and certificates go through
/// libcurl, so that rtsps and `options.certificate` work too. Throws LoginError for a refused
/// login, and otherwise Error, without the URL. Any thread may call it.
FIRESIGHT_API VideoReader open_video(const std::string& source, const NetworkOptions& options = {});

}  // namespace firesight
