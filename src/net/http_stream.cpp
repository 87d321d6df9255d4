#include "net/http_stream.hpp"

#include "base/text.hpp"
#include "firesight/base/login.hpp"
#include "net/transfer.hpp"
#include "net/url_parts.hpp"

namespace firesight {
namespace {

constexpr int kMostRedirects = 10;

/// The login goes along to the same server, and from http to https on the same host. libcurl would
/// drop it there, which is why redirects are followed here.
std::string redirected(const std::string& url, const std::string& location) {
  const UrlParts from = UrlParts::parse(url);
  UrlParts to = UrlParts::parse(location, CURLU_ALLOW_SPACE | CURLU_URLENCODE);
  const auto same = [&](CURLUPart part) {
    return lower(from.get(part, CURLU_DEFAULT_PORT)) == lower(to.get(part, CURLU_DEFAULT_PORT));
  };
  const bool safe =
      same(CURLUPART_SCHEME) ? same(CURLUPART_PORT) : to.get(CURLUPART_SCHEME) == "https";
  if (safe && same(CURLUPART_HOST) && to.get(CURLUPART_USER).empty()) {
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) {
      if (const std::string text = from.get(part); !text.empty()) to.set(part, text);
    }
  }
  return to.get(CURLUPART_URL);
}

}  // namespace

struct HttpStream::State {
  HttpConnection::Handles handles;
  std::string url;
  std::optional<Transfer> transfer;

  /// Gives the address that the server redirects to, or nothing.
  std::optional<std::string> request(const NetworkOptions& options) {
    CURL* curl = handles.easy.get();
    transfer.emplace(handles, url, options);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    transfer->receive();
    transfer->check_camera_certificate();
    const int status = transfer->status();
    // A 401 is also the status of a challenge, after which the connection may have failed.
    const CURLcode code = transfer->result().value_or(CURLE_OK);
    if ((status == 401 || status == 403) && (code == CURLE_OK || code == CURLE_HTTP_RETURNED_ERROR))
      fail<LoginError>("the server refused the login, or wants one (HTTP {})", status);
    if (transfer->body().empty()) transfer->check();
    if (status / 100 != 3) return std::nullopt;
    constexpr size_t kLongestNote = 1 << 16;
    while (transfer->body().size() < kLongestNote && transfer->receive()) {
    }
    char* location = nullptr;
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
    if (location == nullptr) fail("the server answered HTTP {}", status);
    return location;
  }
};

HttpStream::HttpStream(const std::string& url, const NetworkOptions& options)
    : state_(std::make_unique<State>()) {
  state_->url = url;
  for (int redirects = 0; const auto location = state_->request(options); ++redirects) {
    if (redirects == kMostRedirects) fail("it redirects more than {} times", kMostRedirects);
    state_->url = redirected(state_->url, *location);
  }
}

HttpStream::HttpStream(HttpStream&&) noexcept = default;
HttpStream::~HttpStream() = default;

bool HttpStream::receive() {
  if (state_->transfer->receive()) return true;
  state_->transfer->check();
  return false;
}

std::string& HttpStream::body() { return state_->transfer->body(); }

std::string HttpStream::content_type() const {
  return lower(state_->transfer->header("content-type"));
}

const std::string& HttpStream::url() const { return state_->url; }

}  // namespace firesight
