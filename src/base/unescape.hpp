/// Reading text through the encodings in which a secret may come back.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace firesight {

struct Unescaped {
  std::string text;
  /// Where each byte of `text` starts in the original, and then the original's size.
  std::vector<size_t> starts;
};

/// Undoes the escapes of URLs, JSON and HTML, also where they lie inside one another.
Unescaped unescape(std::string_view text);

/// The value of a digit of base64, in its usual or its URL alphabet, or -1.
int base64_digit(char c);
/// `digits` has no padding. Bits that fill no byte are dropped.
std::string decode_base64(std::string_view digits);

}  // namespace firesight
