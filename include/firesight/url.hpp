/// What every reader of URLs shares.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight {

struct NetworkOptions {
  double timeout_seconds = 20;  ///< The longest wait for a connection or for more data.
  std::stop_token stop{};       ///< Ends a wait early, with an Error.
};

/// Whether `source` starts with a scheme and "://".
FIRESIGHT_API bool is_url(std::string_view source);
FIRESIGHT_API bool is_http_url(std::string_view source);

/// A URL that is safe to show or store. "***" replaces its user and password, each parameter whose
/// name suggests a secret, and each query value long enough to be one. A path is left as it is.
FIRESIGHT_API std::string redact(std::string_view source);

}  // namespace firesight
