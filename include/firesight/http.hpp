/// HTTP downloads. Link `firesight::net`.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "firesight/export.hpp"
#include "firesight/url.hpp"

namespace firesight {

/// The body at an http(s) URL. Follows redirects, and answers Basic or Digest challenges with the
/// URL's own user and password. `wanted` sees the body as it grows; once it says no, what has come
/// so far is returned. Errors give the cause, but not the URL.
FIRESIGHT_API std::string http_get(const std::string& url, int64_t max_bytes,
                                   const NetworkOptions& options = {},
                                   const std::function<bool(std::string_view)>& wanted = {});

}  // namespace firesight
