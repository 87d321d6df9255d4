/// Decides which TLS certificate a connection accepts.
#pragma once

#include <curl/curl.h>
#include <openssl/ossl_typ.h>

#include <string>
#include <string_view>

namespace firesight {

/// The check is part of the handshake, so nothing is sent to a server that fails it.
class CertificateCheck {
 public:
  /// With an empty `pin` the system's authorities decide. It must outlive the handle's transfer.
  CertificateCheck(CURL* easy, std::string_view pin);
  CertificateCheck(const CertificateCheck&) = delete;
  CertificateCheck& operator=(const CertificateCheck&) = delete;

  /// Why a camera's certificate was refused, and what its operator can do.
  [[nodiscard]] std::string refusal() const;

 private:
  static CURLcode install(CURL* easy, void* context, void* self);
  static int verify(X509_STORE_CTX* store, void* self);

  std::string pin_, seen_;
  const char* fault_ = "it names another host";
};

}  // namespace firesight
