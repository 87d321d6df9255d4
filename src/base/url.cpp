#include "firesight/base/url.hpp"

#include <algorithm>
#include <cctype>

#include "base/address.hpp"
#include "base/text.hpp"

namespace firesight {

bool is_url(std::string_view source) {
  const size_t end = source.find("://");
  return end != std::string::npos && end > 0 &&
         std::ranges::all_of(source.substr(0, end),
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '+'; });
}

bool is_http_url(std::string_view source) {
  const std::string start = lower(source.substr(0, 8));
  return start.starts_with("http://") || start == "https://";
}

std::string redact(std::string_view source) {
  constexpr size_t kLongValue = 12;
  std::string shown;
  size_t done = 0;
  const auto hide = [&](std::string_view part) {
    const auto start = static_cast<size_t>(part.data() - source.data());
    if (start < done) return;
    shown.append(source.substr(done, start - done)).append("***");
    done = start + part.size();
  };
  const AddressParts parts = split_address(source);
  if (!parts.login.empty()) hide(parts.login);
  for (const auto& [name, value, in_query] : parts.parameters) {
    if (names_secret(name) || names_user(name) || (in_query && value.size() >= kLongValue))
      hide(value);
  }
  return shown.append(source.substr(done));
}

std::string parse_fingerprint(std::string_view text) {
  constexpr size_t kDigits = 64;
  std::string digits = lower(trim(text));
  for (const std::string_view label : {"sha256 fingerprint=", "sha256:"}) {
    if (digits.starts_with(label)) digits.erase(0, label.size());
  }
  std::erase_if(digits, [](char c) { return c == ':' || c == ' '; });
  if (digits.size() != kDigits || digits.find_first_not_of("0123456789abcdef") != digits.npos) {
    fail<UsageError>(
        "certificate must be a SHA-256 fingerprint of 64 hexadecimal digits, as `openssl x509 "
        "-noout -fingerprint -sha256` prints it");
  }
  return digits;
}

void check_certificate(std::string_view fingerprint, std::string_view source) {
  if (fingerprint.empty()) return;
  parse_fingerprint(fingerprint);
  // An http address may redirect to https.
  const std::string scheme = lower(source.substr(0, source.find("://")));
  if (!is_http_url(source) && scheme != "rtsps" && scheme != "rtmps")
    fail<UsageError>("certificate is for an https, rtsps or rtmps source, and this one has no TLS");
}

}  // namespace firesight
