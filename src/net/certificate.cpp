#include "net/certificate.hpp"

#include <fmt/ranges.h>
#include <openssl/ssl.h>

#include <array>
#include <cstdlib>

#include "base/fail.hpp"
#include "firesight/base/url.hpp"

namespace firesight {

CertificateCheck::CertificateCheck(CURL* easy, std::string_view pin)
    : pin_(pin.empty() ? "" : parse_fingerprint(pin)) {
  // libcurl's own pin is of the public key, which neither cameras nor browsers show.
  if (curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, install) != CURLE_OK && !pin.empty())
    fail("a certificate can be pinned only with a libcurl that uses OpenSSL");
  curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, this);
  if (!pin.empty()) {
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  } else if (const char* file = std::getenv("SSL_CERT_FILE"); file != nullptr && *file != '\0') {
    // A wheel's libcurl knows only where its own distribution keeps the certificates.
    curl_easy_setopt(easy, CURLOPT_CAINFO, file);
  }
}

std::string CertificateCheck::refusal() const {
  if (seen_.empty()) return "the server's certificate is not trusted";
  if (!pin_.empty()) {
    return fmt::format(
        "the server's certificate is not the pinned one; its SHA-256 fingerprint is {}", seen_);
  }
  return fmt::format(
      "the server's certificate is not trusted ({}); if it is the camera's own, pin it with "
      "certificate = \"{}\" in its [[camera]]",
      fault_, seen_);
}

CURLcode CertificateCheck::install(CURL* /*easy*/, void* context, void* self) {
  SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), verify, self);
  return CURLE_OK;
}

int CertificateCheck::verify(X509_STORE_CTX* store, void* self) {
  auto& check = *static_cast<CertificateCheck*>(self);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (X509_digest(X509_STORE_CTX_get0_cert(store), EVP_sha256(), digest.data(), nullptr) != 1)
    return 0;
  check.seen_ = fmt::format("{:02X}", fmt::join(digest, ":"));
  if (check.pin_.empty()) {
    if (X509_verify_cert(store) == 1) return 1;
    check.fault_ = X509_verify_cert_error_string(X509_STORE_CTX_get_error(store));
    return 0;
  }
  const bool pinned = parse_fingerprint(check.seen_) == check.pin_;
  X509_STORE_CTX_set_error(store, pinned ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
  return pinned ? 1 : 0;
}

}  // namespace firesight
