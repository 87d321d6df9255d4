#include "watch/config_text.hpp"

#include <cstdlib>

#include "base/address.hpp"
#include "base/text.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/base/url.hpp"

namespace firesight {
namespace {

constexpr auto kNone = std::string::npos;

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte < 0x80 && special.find(c) == kNone;
    result += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return result;
}

/// People type passwords as they are, so a login runs to the last '@', unless the URL begins with
/// a plain host and port, or that '@' is in the value of a parameter.
void encode_login(std::string& url) {
  const size_t host = url.find("://") + 3;
  const size_t parameters = url.find('=', url.find('/', url.find('@')));
  const size_t at = url.rfind('@', parameters);
  if (at == kNone) return;
  const std::string first = url.substr(host, url.find_first_of("/?#", host) - host);
  const size_t colon = first.rfind(':');
  const std::string port = first.substr(colon + 1);
  const bool variable = port.starts_with("${") && port.ends_with('}');
  const bool no_password = colon == kNone || parse_number(port) || variable || first.ends_with(']');
  if (no_password && host + first.size() < at) return;
  url.replace(host, at - host, percent_encoded(url.substr(host, at - host), "@/?# "));
}

/// A '#' would end the URL, and a space break it.
void encode_secret_parameters(std::string& url) {
  const size_t path = url.find_first_of("/?", url.find("://") + 3);
  for (size_t equals = path; (equals = url.find('=', equals)) != kNone; ++equals) {
    const size_t name = url.find_last_of("/?&;", equals) + 1;
    if (!names_secret(url.substr(name, equals - name))) continue;
    const size_t length = std::min(url.find('&', equals), url.size()) - equals;
    url.replace(equals, length, percent_encoded(url.substr(equals, length), "# "));
  }
}

/// A variable's value, fit for its place `at` in a URL. In a login or as the value of a parameter
/// it is plain text. Anywhere else it is a piece of the URL, such as its host or its whole query.
std::string encoded_for(const std::string& url, size_t at, std::string_view value) {
  const size_t path = url.find_first_of("/?", url.find("://") + 3);
  if (at < path) {
    return url.find('@', at) < path ? percent_encoded(value, "%@/?#: ") : std::string(value);
  }
  const bool in_query = url.find('?') < at;
  const size_t before = url.find_last_of(in_query ? "?&=" : "/&=", at);
  if (url[before] != '=') return std::string(value);
  return percent_encoded(value, in_query ? "%#&+; \"<>" : "%#&?/ \"<>");
}

}  // namespace

std::string expand_setting(std::string_view key, std::string_view value) {
  std::string text(trim(value));
  if (is_url(text)) encode_login(text);
  for (size_t at = 0; (at = text.find("${", at)) != kNone;) {
    const size_t end = text.find('}', at);
    const std::string name = text.substr(at + 2, end - at - 2);
    const char* variable = end == kNone ? nullptr : std::getenv(name.c_str());
    if (variable == nullptr)
      fail<UsageError>("{} names an environment variable that is not set", key);
    // PWD is the working folder.
    if (names_secret(name) && name != "PWD") add_secret(variable);
    const std::string own =
        is_url(text) ? encoded_for(text, at, trim(variable)) : std::string(trim(variable));
    text.replace(at, end + 1 - at, own);
    at += own.size();
  }
  if (text.find_first_of("\r\n") != kNone) fail<UsageError>("{} must be one line", key);
  if (is_url(text)) encode_secret_parameters(text);
  if (names_secret(key)) add_secret(text);
  add_secrets_of(text);
  return text;
}

}  // namespace firesight
