#include "firesight/net/http.hpp"

#include <ctime>

#include "base/address.hpp"
#include "base/text.hpp"
#include "base/wait.hpp"
#include "firesight/base/secrets.hpp"
#include "net/http_stream.hpp"
#include "net/transfer.hpp"
#include "net/url_parts.hpp"

namespace firesight {
namespace {

/// A model may think for minutes, but a host that takes this long to connect is not there.
constexpr long kConnectSeconds = 20;

/// Adds the credentials of a header such as "Authorization: Bearer KEY" to the secrets.
void add_header_secret(std::string_view header) {
  const std::string name = lower(header.substr(0, header.find(':')));
  if (names_secret(name) && name != "idempotency-key")
    add_secret(header.substr(header.find_last_of(" :") + 1));
}

/// A POST of JSON, ready to be sent.
class Post {
 public:
  Post(HttpConnection::Handles& handles, const std::string& url, std::string_view json,
       const std::vector<std::string>& headers, const NetworkOptions& options)
      : transfer_(handles, url, options) {
    if (!is_http_url(url)) fail<UsageError>("the URL must start with http:// or https://");
    UrlParts::parse<UsageError>(url);
    bool typed = false;
    for (const std::string& header : headers) {
      if (header.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
        fail<UsageError>("a header or key must not hold a line break");
      typed |= lower(header).starts_with("content-type:");
      add_header_secret(header);
      curl_slist_append(headers_.get(), header.c_str());
    }
    if (!typed) curl_slist_append(headers_.get(), "Content-Type: application/json");
    CURL* curl = handles.easy.get();
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
    // For a null pointer, libcurl would read the body from standard input.
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json.empty() ? "" : &json.front());
  }

  Transfer& transfer() { return transfer_; }

  HttpResponse response(size_t most_bytes) {
    std::string body = std::move(transfer_.body());
    body.resize(std::min(body.size(), most_bytes));
    return {transfer_.status(), std::move(body), retry_after()};
  }

 private:
  /// libcurl's own reading of Retry-After drops fractions of a second.
  [[nodiscard]] std::optional<double> retry_after() const {
    if (const auto milliseconds = parse_number(transfer_.header("retry-after-ms")))
      return std::max(0.0, *milliseconds / 1000);
    const std::string value = transfer_.header("retry-after");
    if (const auto seconds = parse_number(value)) return std::max(0.0, *seconds);
    const std::time_t date = curl_getdate(value.c_str(), nullptr);
    if (date < 0) return std::nullopt;
    return std::max(0.0, std::difftime(date, std::time(nullptr)));
  }

  // Without "Expect:", libcurl waits a second for leave to send a large body.
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{curl_slist_append(nullptr, "Expect:"),
                                                              curl_slist_free_all};
  Transfer transfer_;
};

}  // namespace

std::string http_get(const std::string& url, int64_t max_bytes, const NetworkOptions& options,
                     const std::function<bool(std::string_view)>& wanted) {
  HttpStream stream(url, options);
  do {
    if (wanted && !wanted(stream.body())) break;
    if (std::ssize(stream.body()) > max_bytes)
      fail("the download is past the limit of {} MiB", max_bytes >> 20);
  } while (stream.receive());
  return std::move(stream.body());
}

HttpResponse http_post(const std::string& url, std::string_view json,
                       const std::vector<std::string>& headers, const NetworkOptions& options) {
  constexpr size_t kBodyBytes = 64 << 10;
  constexpr double kBodySeconds = 1;
  HttpConnection::Handles handles;
  Post post(handles, url, json, headers, options);
  Transfer& transfer = post.transfer();
  const auto answered = [&] { return transfer.status() >= 200; };
  double deadline = steady_seconds() + options.timeout_seconds;
  for (bool late = false; !late && !transfer.result() && transfer.body().size() < kBodyBytes;) {
    late = !(steady_seconds() < deadline);
    transfer.step(deadline);
    if (answered()) deadline = std::min(deadline, steady_seconds() + kBodySeconds);
  }
  if (!answered()) {
    transfer.check();
    transfer.fail_as_silent();
  }
  HttpResponse response = post.response(kBodyBytes);
  response.body = remove_secrets(response.body);
  return response;
}

HttpConnection::HttpConnection() : handles_(std::make_unique<Handles>()) {}
HttpConnection::~HttpConnection() = default;

HttpResponse HttpConnection::post(const std::string& url, std::string_view json,
                                  const std::vector<std::string>& headers,
                                  const NetworkOptions& options) {
  Post post(*handles_, url, json, headers, options);
  Transfer& transfer = post.transfer();
  while (std::ssize(transfer.body()) <= kMaxResponseBytes && transfer.receive()) {
  }
  transfer.check();
  return post.response(kMaxResponseBytes);
}

}  // namespace firesight
