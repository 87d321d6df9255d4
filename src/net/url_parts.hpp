/// A URL as libcurl reads it.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "base/fail.hpp"

namespace firesight {

class UrlParts {
 public:
  /// Throws `Fault` for a malformed URL.
  template <class Fault = Error>
  static UrlParts parse(const std::string& url, unsigned flags = 0) {
    UrlParts parts;
    if (const CURLUcode code = curl_url_set(parts.url_.get(), CURLUPART_URL, url.c_str(), flags))
      fail<Fault>("the URL is malformed: {}", curl_url_strerror(code));
    return parts;
  }

  /// As it is written, and empty where there is none.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
    return text == nullptr ? "" : text;
  }

  void set(CURLUPart part, const std::string& text) {
    curl_url_set(url_.get(), part, text.c_str(), CURLU_NON_SUPPORT_SCHEME);
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

}  // namespace firesight
