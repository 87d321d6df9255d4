/// The answer to a GET, read as it comes. It may never end, as a camera's stream does not.
#pragma once

#include <memory>
#include <string>

#include "firesight/base/url.hpp"

namespace firesight {

/// For one thread at a time. Errors give the cause, but not the URL.
class FIRESIGHT_API HttpStream {
 public:
  /// Returns once the body has begun. It answers Basic and Digest challenges with the URL's login
  /// and follows redirects. Throws LoginError for a refused login, and Unreachable or Error.
  HttpStream(const std::string& url, const NetworkOptions& options);
  HttpStream(HttpStream&&) noexcept;
  ~HttpStream();

  /// Waits for more of the body. False at its end. Throws Error where it breaks off or is silent.
  bool receive();
  /// What has come, less what the caller has erased.
  std::string& body();
  /// In lower case.
  [[nodiscard]] std::string content_type() const;
  /// Where the redirects led, with the login if that holds there.
  [[nodiscard]] const std::string& url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace firesight
