#include "net/transfer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/wait.hpp"
#include "firesight/base/secrets.hpp"

namespace firesight {

HttpConnection::Handles::Handles() {
  if (!easy || !multi) fail("cannot start libcurl");
}

Transfer::Transfer(HttpConnection::Handles& handles, const std::string& url, NetworkOptions options)
    : easy_(handles.easy.get()), multi_(handles.multi.get()), options_(std::move(options)) {
  add_secrets_of(url);
  curl_easy_reset(easy_);
  curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy_, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy_, CURLOPT_USERAGENT, "firesight");
  curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
  certificate_.emplace(easy_, options_.certificate);
}

Transfer::~Transfer() { curl_multi_remove_handle(multi_, easy_); }

size_t Transfer::append(char* data, size_t /*item_size*/, size_t count, void* self) {
  static_cast<Transfer*>(self)->body_.append(data, count);
  return count;
}

void Transfer::step(double until) {
  const std::stop_callback wake(options_.stop, [this] { curl_multi_wakeup(multi_); });
  if (options_.stop.stop_requested()) fail("the request was cancelled");
  if (!std::exchange(started_, true)) curl_multi_add_handle(multi_, easy_);
  const auto progress = [&] { return std::tuple(status(), body_.size(), uploaded()); };
  const auto before = progress();
  int count = 0;
  if (const CURLMcode code = curl_multi_perform(multi_, &count); code != CURLM_OK)
    fail("{}", curl_multi_strerror(code));
  if (const CURLMsg* end = curl_multi_info_read(multi_, &count)) result_ = end->data.result;
  if (result_ || before != progress()) return;
  const double seconds = std::clamp(until - steady_seconds(), 0.0, 10.0);
  curl_multi_poll(multi_, nullptr, 0, 1 + static_cast<int>(seconds * 1000), nullptr);
}

curl_off_t Transfer::uploaded() const {
  curl_off_t bytes = 0;
  curl_easy_getinfo(easy_, CURLINFO_SIZE_UPLOAD_T, &bytes);
  return bytes;
}

bool Transfer::receive() {
  const size_t before = body_.size();
  double until = steady_seconds() + options_.timeout_seconds;
  for (curl_off_t sent = 0; !result_;) {
    const bool late = !(steady_seconds() < until);
    step(until);
    if (body_.size() > before) return true;
    if (std::exchange(sent, uploaded()) != uploaded()) {
      until = steady_seconds() + options_.timeout_seconds;
    } else if (late && !result_) {
      fail_as_silent();
    }
  }
  return false;
}

void Transfer::check() const {
  constexpr std::array kConnectionFaults{
      CURLE_COULDNT_RESOLVE_PROXY, CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT,
      CURLE_OPERATION_TIMEDOUT,    CURLE_SSL_CONNECT_ERROR,    CURLE_PEER_FAILED_VERIFICATION};
  const CURLcode code = result_.value_or(CURLE_OK);
  if (code == CURLE_OK) return;
  if (code == CURLE_HTTP_RETURNED_ERROR) fail("the server answered HTTP {}", status());
  if (std::ranges::count(kConnectionFaults, code) > 0)
    fail<Unreachable>("{}", curl_easy_strerror(code));
  fail("{}", curl_easy_strerror(code));
}

void Transfer::check_camera_certificate() const {
  if (result_ == CURLE_PEER_FAILED_VERIFICATION) fail<Unreachable>("{}", certificate_->refusal());
}

void Transfer::fail_as_silent() const { fail("no answer for {:g} s", options_.timeout_seconds); }

int Transfer::status() const {
  long status = 0;
  curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::string Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(easy_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value
                                                                                 : "";
}

}  // namespace firesight
