#include "firesight/url.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace firesight {
namespace {

constexpr auto kNone = std::string::npos;
constexpr size_t kLongValue = 12;

bool suggests_secret(const std::string& name) {
  constexpr std::array kParts{"pass", "pw",  "token", "key",  "secret", "auth",
                              "sig",  "usr", "user",  "cred", "login",  "session"};
  return name == "p" || name == "u" ||
         std::ranges::any_of(kParts, [&](const char* part) { return name.find(part) != kNone; });
}

/// People type '/', '?', '#' and '@' in passwords as they are, so credentials run to the last '@'.
/// That may also hide a host with a port, which is the safe way to be wrong.
void hide_credentials(std::string& url, size_t host) {
  const size_t at = url.rfind('@');
  if (at == kNone || url.find_first_of(":@", host) > url.find_first_of("/?#", host)) return;
  url.replace(host, at - host, "***");
}

/// Some cameras take "password=..." in the path, so parameters are sought there too.
void hide_parameters(std::string& url, size_t host) {
  for (size_t equals = url.find('=', host); equals != kNone; equals = url.find('=', equals + 1)) {
    const size_t name = url.find_last_of("/?&;#=", equals - 1) + 1;
    const size_t length = std::min(url.find('&', equals), url.size()) - equals - 1;
    const bool long_query_value = length >= kLongValue && url.find('?') < equals;
    if (long_query_value || suggests_secret(lower(url.substr(name, equals - name)))) {
      url.replace(equals + 1, length, "***");
    }
  }
}

}  // namespace

bool is_url(std::string_view source) {
  const size_t end = source.find("://");
  return end != kNone && end > 0 && std::ranges::all_of(source.substr(0, end), [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '+';
         });
}

bool is_http_url(std::string_view source) {
  const std::string start = lower(source.substr(0, 8));
  return start.starts_with("http://") || start == "https://";
}

std::string redact(std::string_view source) {
  std::string url(source);
  if (!is_url(url)) return url;
  const size_t host = url.find("://") + 3;
  hide_credentials(url, host);
  hide_parameters(url, host);
  return url;
}

}  // namespace firesight
