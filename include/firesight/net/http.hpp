/// HTTP downloads and posts. Link `firesight::net`.
///
/// Any thread may call `http_get` and `http_post`.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firesight/base/error.hpp"
#include "firesight/base/url.hpp"
#include "firesight/export.hpp"

namespace firesight {

/// No connection could be made: the name, the port or the certificate is wrong, or the host is
/// down.
class FIRESIGHT_API Unreachable : public Error {
 public:
  using Error::Error;
};

/// The body at an http(s) URL. Follows redirects, and answers Basic or Digest challenges with the
/// URL's own user and password. `wanted` sees the body as it grows; once it says no, what has come
/// so far is returned. Throws LoginError for a refused login. Errors give the cause, but not the
/// URL.
FIRESIGHT_API std::string http_get(const std::string& url, int64_t max_bytes,
                                   const NetworkOptions& options = {},
                                   const std::function<bool(std::string_view)>& wanted = {});

inline constexpr int64_t kMaxResponseBytes = 16 << 20;

struct HttpResponse {
  int status = 0;
  std::string body;  ///< Cut at kMaxResponseBytes.
  std::optional<double> retry_after_seconds;
};

/// Posts JSON with `headers` of the form "Name: value". Any status is a result, and no redirect is
/// followed, so a header reaches no other host. Throws Error, without the URL, where no answer
/// came, and UsageError for a malformed URL or a line break in a header.
///
/// `options.timeout_seconds` is a deadline for the whole exchange. A status that has come by then
/// is the answer. The body is what comes within a second of the status, up to 64 KiB, without
/// secrets.
FIRESIGHT_API HttpResponse http_post(const std::string& url, std::string_view json,
                                     const std::vector<std::string>& headers = {},
                                     const NetworkOptions& options = {});

/// Keeps its connection open from one post to the next. For one thread at a time.
class FIRESIGHT_API HttpConnection {
 public:
  HttpConnection();
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection();

  /// As `http_post`, but the timeout is the longest silence, and the body is whole and unchanged.
  HttpResponse post(const std::string& url, std::string_view json,
                    const std::vector<std::string>& headers, const NetworkOptions& options);

  struct Handles;

 private:
  std::unique_ptr<Handles> handles_;
};

}  // namespace firesight
