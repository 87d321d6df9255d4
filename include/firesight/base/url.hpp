/// What every reader of URLs shares.
///
/// Any thread may call these functions.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "firesight/export.hpp"

namespace firesight {

struct NetworkOptions {
  double timeout_seconds = 20;  ///< The longest wait for a connection or for more data.
  std::stop_token stop{};       ///< Ends a wait early, with an Error.
  /// The SHA-256 fingerprint of the one TLS certificate to accept, whoever signed it and whatever
  /// it names. Empty: the system's authorities decide.
  std::string certificate{};
};

/// Whether `source` starts with a scheme and "://".
FIRESIGHT_API bool is_url(std::string_view source);
FIRESIGHT_API bool is_http_url(std::string_view source);

/// A URL that is safe to show or store. "***" replaces its user and password, each parameter whose
/// name suggests a secret, and each query value long enough to be one. An address without its
/// scheme is treated alike. The name of a file that exists is left as it is.
FIRESIGHT_API std::string redact(std::string_view source);

/// A SHA-256 fingerprint as 64 digits in lower case. It may be given in either case, with colons,
/// and with OpenSSL's label. Throws UsageError for anything else.
FIRESIGHT_API std::string parse_fingerprint(std::string_view text);

/// Throws UsageError unless `fingerprint` is empty, or is one that `source` could show.
FIRESIGHT_API void check_certificate(std::string_view fingerprint, std::string_view source);

}  // namespace firesight
