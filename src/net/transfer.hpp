/// One request through libcurl, and its answer as it comes.
#pragma once

#include "firesight/net/http.hpp"
#include "net/certificate.hpp"

namespace firesight {

/// The multi handle holds the connection, and lets a stop request end a wait at once.
struct HttpConnection::Handles {
  Handles();

  std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
};

class Transfer {
 public:
  /// Nothing is sent before the first `step`, so more options can be set.
  Transfer(HttpConnection::Handles& handles, const std::string& url, NetworkOptions options);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// Does what can be done now. If nothing new has come, waits for it until the steady time `until`
  /// at most. Throws Error after a stop request.
  void step(double until);
  /// Waits until the body has grown, and gives false if the transfer has ended instead. Throws
  /// Error after a silence as long as the timeout.
  bool receive();

  /// Nothing while it goes on.
  [[nodiscard]] std::optional<CURLcode> result() const { return result_; }
  /// Throws Unreachable or Error if it has ended badly.
  void check() const;
  /// Throws Unreachable, saying how to pin it, if the certificate was refused.
  void check_camera_certificate() const;
  [[noreturn]] void fail_as_silent() const;

  /// 0 until one has come.
  [[nodiscard]] int status() const;
  /// Empty where there is none.
  [[nodiscard]] std::string header(const char* name) const;
  /// What has come, less what the caller has erased.
  std::string& body() { return body_; }

 private:
  [[nodiscard]] curl_off_t uploaded() const;

  static size_t append(char* data, size_t item_size, size_t count, void* self);

  CURL* easy_;
  CURLM* multi_;
  NetworkOptions options_;
  std::optional<CertificateCheck> certificate_;
  std::string body_;
  std::optional<CURLcode> result_;
  bool started_ = false;
};

}  // namespace firesight
