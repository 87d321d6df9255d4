#include "base/address.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "firesight/base/url.hpp"

namespace firesight {
namespace {

constexpr auto kNone = std::string_view::npos;

bool has_part(std::string_view name, std::initializer_list<std::string_view> parts) {
  const std::string text = lower(name);
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != kNone; });
}

/// Whether text that does not start with a scheme is an address all the same.
bool is_mistyped_address(std::string_view text) {
  const size_t at = text.rfind('@');
  const bool login = at != kNone && text.find(':') < at;
  const bool query = text.find('=', text.find('?')) != kNone;
  if (!login && !query && !has_part(text, {"password=", "pwd="})) return false;
  std::error_code ignored;
  return !std::filesystem::exists(text, ignored);
}

/// Where the login or else the host starts.
size_t authority_of(std::string_view address) {
  const size_t colon = address.find(':');
  if (colon == kNone) return 0;
  if (address.substr(colon, 3) == "://") return colon + 3;
  const size_t at = address.rfind('@');
  if (at == kNone || at < colon) return 0;
  // A path that is made of a URL has lost one of its slashes.
  if (address.substr(colon, 2) == ":/" && address.find(':', colon + 1) < at) return colon + 2;
  return address.find_last_of("/\\", colon) + 1;
}

}  // namespace

bool names_password(std::string_view name) {
  return lower(name) == "p" || has_part(name, {"pass", "pw"});
}

bool names_secret(std::string_view name) {
  return names_password(name) ||
         has_part(name, {"token", "key", "secret", "auth", "sig", "cred", "session"});
}

bool names_user(std::string_view name) {
  return lower(name) == "u" || has_part(name, {"usr", "user", "login"});
}

AddressParts split_address(std::string_view address) {
  if (!is_url(address) && !is_mistyped_address(address)) return {};
  AddressParts parts;
  std::string_view rest = address.substr(authority_of(address));
  // People type '/', '?', '#' and '@' in passwords as they are, so a login runs to the last '@'.
  // That may also take in a host with a port, which is the safe way to be wrong.
  const size_t at = rest.rfind('@');
  if (at != kNone && rest.find_first_of(":@") < rest.find_first_of("/?#")) {
    parts.login = rest.substr(0, at);
    rest.remove_prefix(at + 1);
  }
  parts.host = rest.substr(0, rest.find_first_of("/?#"));
  parts.path = rest.substr(parts.host.size(), rest.find('?') - parts.host.size());
  const size_t query = rest.find('?');
  size_t end = 0;
  for (size_t equals = rest.find('='); equals != kNone; equals = rest.find('=', equals + 1)) {
    const std::string_view before = rest.substr(0, equals);
    if (end <= equals) end = std::min(rest.find('&', equals), rest.size());
    parts.parameters.push_back({before.substr(before.find_last_of("/?&;#=") + 1),
                                rest.substr(equals + 1, end - equals - 1), query < equals});
  }
  return parts;
}

}  // namespace firesight
