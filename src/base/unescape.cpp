#include "base/unescape.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <optional>

namespace firesight {
namespace {

/// `length` bytes of text that stand for `bytes`.
struct Escape {
  size_t length = 0;
  std::string bytes{};
};

std::optional<uint32_t> number(std::string_view digits, int base) {
  uint32_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

/// The number in the `count` hexadecimal digits after `prefix`.
std::optional<uint32_t> hex_after(std::string_view prefix, size_t count, std::string_view text) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + count) return std::nullopt;
  return number(text.substr(prefix.size(), count), 16);
}

std::string utf8(uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>(0xFF80U >> more | code >> (6 * more))};
  for (int i = more - 1; i >= 0; --i) bytes += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
  return bytes;
}

Escape backslash_escape(std::string_view text) {
  if (const auto code = hex_after("\\u", 4, text)) {
    const auto low = hex_after("\\u", 4, text.substr(6));
    if (*code >> 10 != 0x36 || !low) return {6, utf8(*code)};
    return {12, utf8(0x10000 + ((*code & 0x3FFU) << 10 | (*low & 0x3FFU)))};  // a surrogate pair
  }
  constexpr std::string_view kWritten = "\\/\"'nrt", kMeant = "\\/\"'\n\r\t";
  const size_t which = text.size() > 1 ? kWritten.find(text[1]) : kWritten.npos;
  return which == kWritten.npos ? Escape{} : Escape{2, {kMeant[which]}};
}

Escape html_escape(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kNames{
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}}};
  for (const auto& [name, meant] : kNames) {
    if (text.starts_with(name)) return {name.size(), {meant}};
  }
  const size_t end = text.substr(0, 10).find(';');
  if (!text.starts_with("&#") || end == text.npos) return {};
  const auto code =
      text[2] == 'x' ? number(text.substr(3, end - 3), 16) : number(text.substr(2, end - 2), 10);
  return code ? Escape{end + 1, utf8(*code)} : Escape{};
}

Escape escape_at(std::string_view text) {
  if (text.front() == '\\') return backslash_escape(text);
  if (text.front() == '&') return html_escape(text);
  const auto byte = hex_after("%", 2, text);
  return byte ? Escape{3, {static_cast<char>(*byte)}} : Escape{};
}

Unescaped unescape_once(const Unescaped& from) {
  Unescaped to;
  for (size_t at = 0; at < from.text.size();) {
    Escape escape = escape_at(std::string_view(from.text).substr(at));
    if (escape.length == 0) escape = {1, {from.text[at]}};
    to.text += escape.bytes;
    to.starts.resize(to.text.size(), from.starts[at]);
    at += escape.length;
  }
  to.starts.push_back(from.starts.back());
  return to;
}

}  // namespace

Unescaped unescape(std::string_view text) {
  constexpr int kDeepest = 4;
  Unescaped result{std::string(text), std::vector<size_t>(text.size() + 1)};
  std::iota(result.starts.begin(), result.starts.end(), size_t{0});
  for (int depth = 0; depth < kDeepest && result.text.find_first_of("%\\&") != text.npos; ++depth) {
    const size_t before = result.text.size();
    result = unescape_once(result);
    if (result.text.size() == before) break;
  }
  return result;
}

int base64_digit(char c) {
  if (c >= 'A' && c <= 'Z') return c - 'A';
  if (c >= 'a' && c <= 'z') return c - 'a' + 26;
  if (c >= '0' && c <= '9') return c - '0' + 52;
  if (c == '+' || c == '-') return 62;
  return c == '/' || c == '_' ? 63 : -1;
}

std::string decode_base64(std::string_view digits) {
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char c : digits) {
    bits = bits << 6 | static_cast<uint32_t>(base64_digit(c));
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace firesight
