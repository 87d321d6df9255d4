#include "firesight/http.hpp"

#include <curl/curl.h>

#include <chrono>
#include <memory>

#include "core/fail.hpp"

namespace firesight {
namespace {

using Clock = std::chrono::steady_clock;

struct Transfer {
  int64_t max_bytes;
  const NetworkOptions& options;
  const std::function<bool(std::string_view)>& wanted;
  std::string body{};
  bool too_large = false, unwanted = false;
  Clock::time_point heard = Clock::now();
};

size_t receive(char* data, size_t /*item_size*/, size_t count, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  transfer.heard = Clock::now();
  transfer.body.append(data, count);
  transfer.too_large = std::ssize(transfer.body) > transfer.max_bytes;
  transfer.unwanted = transfer.wanted && !transfer.wanted(transfer.body);
  return transfer.too_large || transfer.unwanted ? 0 : count;
}

int should_stop(void* state, curl_off_t /*total*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  const Transfer& transfer = *static_cast<Transfer*>(state);
  const std::chrono::duration<double> silence = Clock::now() - transfer.heard;
  return transfer.options.stop.stop_requested() ||
                 silence.count() > transfer.options.timeout_seconds
             ? 1
             : 0;
}

}  // namespace

std::string http_get(const std::string& url, int64_t max_bytes, const NetworkOptions& options,
                     const std::function<bool(std::string_view)>& wanted) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  if (!handle) fail("cannot start libcurl");
  CURL* curl = handle.get();
  Transfer transfer{max_bytes, options, wanted};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "firesight");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);

  const CURLcode code = curl_easy_perform(curl);
  if (code == CURLE_OK || transfer.unwanted) return std::move(transfer.body);
  if (transfer.too_large) fail("the download is past the limit of {} MiB", max_bytes >> 20);
  if (code == CURLE_ABORTED_BY_CALLBACK) fail("no answer for {:g} s", options.timeout_seconds);
  if (code == CURLE_HTTP_RETURNED_ERROR) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    fail("the server answered HTTP {}", status);
  }
  fail("{}", curl_easy_strerror(code));
}

}  // namespace firesight
