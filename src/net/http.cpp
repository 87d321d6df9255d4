#include "firesight/http.hpp"

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace firesight {

/// The multi handle holds the connection, and lets a stop request end a wait at once.
struct HttpConnection::Handles {
  Handles() {
    if (!easy || !multi) fail("cannot start libcurl");
  }

  std::unique_ptr<CURL, void (*)(CURL*)> easy{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
};

namespace {

using Clock = std::chrono::steady_clock;
using Handles = HttpConnection::Handles;

/// A model may think for minutes, but a host that takes this long to connect is not there.
constexpr long kConnectSeconds = 20;
constexpr std::array kConnectionFaults{CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_RESOLVE_HOST,
                                       CURLE_COULDNT_CONNECT,       CURLE_OPERATION_TIMEDOUT,
                                       CURLE_SSL_CONNECT_ERROR,     CURLE_PEER_FAILED_VERIFICATION};

/// One request and its answer.
class Transfer {
 public:
  Transfer(Handles& handles, const std::string& url, std::function<bool(std::string_view)> wanted)
      : easy_(handles.easy.get()), multi_(handles.multi.get()), wanted_(std::move(wanted)) {
    curl_easy_reset(easy_);
    curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy_, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_, CURLOPT_USERAGENT, "firesight");
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
    // A wheel's libcurl knows only where its own distribution keeps the certificates.
    if (const char* file = std::getenv("SSL_CERT_FILE"); file != nullptr && *file != '\0')
      curl_easy_setopt(easy_, CURLOPT_CAINFO, file);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_); }

  /// The body, or as much of it as was wanted.
  std::string run(const NetworkOptions& options) {
    const CURLcode code = wait(options);
    if (code == CURLE_OK || unwanted_) return std::move(body_);
    if (code == CURLE_HTTP_RETURNED_ERROR) fail("the server answered HTTP {}", status());
    if (std::ranges::count(kConnectionFaults, code) > 0)
      fail<Unreachable>("{}", curl_easy_strerror(code));
    fail("{}", curl_easy_strerror(code));
  }

  [[nodiscard]] int status() const {
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    return static_cast<int>(status);
  }

  /// libcurl's own reading of Retry-After drops fractions of a second.
  [[nodiscard]] std::optional<double> retry_after() const {
    if (const auto milliseconds = parse_number(header("retry-after-ms")))
      return std::max(0.0, *milliseconds / 1000);
    const std::string value = header("retry-after");
    if (const auto seconds = parse_number(value)) return std::max(0.0, *seconds);
    const std::time_t date = curl_getdate(value.c_str(), nullptr);
    if (date < 0) return std::nullopt;
    return std::max(0.0, std::difftime(date, std::time(nullptr)));
  }

 private:
  static size_t receive(char* data, size_t /*item_size*/, size_t count, void* state) {
    Transfer& transfer = *static_cast<Transfer*>(state);
    transfer.body_.append(data, count);
    transfer.unwanted_ = !transfer.wanted_(transfer.body_);
    return transfer.unwanted_ ? 0 : count;
  }

  CURLcode wait(const NetworkOptions& options) {
    const std::stop_callback wake(options.stop, [this] { curl_multi_wakeup(multi_); });
    curl_multi_add_handle(multi_, easy_);
    Clock::time_point heard = Clock::now();
    for (curl_off_t moved = 0; !options.stop.stop_requested();) {
      int count = 0;
      if (const CURLMcode code = curl_multi_perform(multi_, &count); code != CURLM_OK)
        fail("{}", curl_multi_strerror(code));
      if (const CURLMsg* end = curl_multi_info_read(multi_, &count)) return end->data.result;
      curl_off_t sent = 0;
      curl_easy_getinfo(easy_, CURLINFO_SIZE_UPLOAD_T, &sent);
      const curl_off_t total = sent + std::ssize(body_);
      if (std::exchange(moved, total) != total) heard = Clock::now();
      const std::chrono::duration<double> silence = Clock::now() - heard;
      const double left = options.timeout_seconds - silence.count();
      if (!(left > 0)) fail("no answer for {:g} s", options.timeout_seconds);
      curl_multi_poll(multi_, nullptr, 0, 1 + static_cast<int>(std::min(left, 10.0) * 1000),
                      nullptr);
    }
    fail("the request was cancelled");
  }

  [[nodiscard]] std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(easy_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value
                                                                                   : "";
  }

  CURL* easy_;
  CURLM* multi_;
  std::function<bool(std::string_view)> wanted_;
  std::string body_;
  bool unwanted_ = false;
};

void check_url(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (!is_http_url(url)) fail<UsageError>("the URL must start with http:// or https://");
  if (const CURLUcode code = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0))
    fail<UsageError>("the URL is malformed: {}", curl_url_strerror(code));
}

using HeaderList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

HeaderList header_list(const std::vector<std::string>& headers) {
  // Without "Expect:", libcurl waits a second for leave to send a large body.
  HeaderList list(curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  bool typed = false;
  for (const std::string& header : headers) {
    if (header.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos)
      fail<UsageError>("a header or key must not hold a line break");
    typed |= lower(header).starts_with("content-type:");
    curl_slist_append(list.get(), header.c_str());
  }
  if (!typed) curl_slist_append(list.get(), "Content-Type: application/json");
  return list;
}

}  // namespace

std::string http_get(const std::string& url, int64_t max_bytes, const NetworkOptions& options,
                     const std::function<bool(std::string_view)>& wanted) {
  Handles handles;
  bool too_large = false;
  Transfer transfer(handles, url, [&](std::string_view body) {
    if (wanted && !wanted(body)) return false;
    too_large = std::ssize(body) > max_bytes;
    return !too_large;
  });
  CURL* curl = handles.easy.get();
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  std::string body = transfer.run(options);
  if (too_large) fail("the download is past the limit of {} MiB", max_bytes >> 20);
  return body;
}

HttpResponse http_post(const std::string& url, std::string_view json,
                       const std::vector<std::string>& headers, const NetworkOptions& options) {
  return HttpConnection().post(url, json, headers, options);
}

HttpConnection::HttpConnection() : handles_(std::make_unique<Handles>()) {}
HttpConnection::~HttpConnection() = default;

HttpResponse HttpConnection::post(const std::string& url, std::string_view json,
                                  const std::vector<std::string>& headers,
                                  const NetworkOptions& options) {
  check_url(url);
  const HeaderList list = header_list(headers);
  Transfer transfer(*handles_, url,
                    [](std::string_view body) { return std::ssize(body) <= kMaxResponseBytes; });
  CURL* curl = handles_->easy.get();
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
  // For a null pointer, libcurl would read the body from standard input.
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json.empty() ? "" : &json.front());
  std::string body = transfer.run(options);
  body.resize(std::min(std::ssize(body), kMaxResponseBytes));
  return {transfer.status(), std::move(body), transfer.retry_after()};
}

}  // namespace firesight
