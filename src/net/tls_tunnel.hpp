/// TLS on behalf of FFmpeg, which checks no certificate for RTSP and can pin none.
#pragma once

#include <memory>
#include <string>

#include "firesight/base/url.hpp"

namespace firesight {

/// A port on 127.0.0.1 whose bytes go to a server over TLS, once its certificate has been accepted.
/// It adds no login of its own.
class FIRESIGHT_API TlsTunnel {
 public:
  /// Connects to an rtsps, rtmps or https URL. Throws Unreachable or Error, without the URL.
  TlsTunnel(const std::string& url, const NetworkOptions& options);
  TlsTunnel(const TlsTunnel&) = delete;
  TlsTunnel& operator=(const TlsTunnel&) = delete;
  ~TlsTunnel();

  /// The same resource through the tunnel, by the scheme without TLS. Only http may open it twice.
  [[nodiscard]] const std::string& url() const;
  /// The server's own host and port.
  [[nodiscard]] const std::string& server() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace firesight
