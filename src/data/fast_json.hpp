/// simdjson's forward-only reader with firesight's errors, for files too large for a tree.
#pragma once

#include <simdjson.h>

#include "base/json.hpp"
#include "firesight/data/dataset.hpp"

namespace firesight {

namespace ondemand = simdjson::ondemand;

/// Converters from XML often leave numbers in quotes.
[[gnu::cold]] inline double read_quoted_number(ondemand::value value, std::string_view key) {
  double number = 0;
  if (value.type() == ondemand::json_type::string &&
      value.get_double_in_string().get(number) == simdjson::SUCCESS)
    return number;
  fail("\"{}\" must hold numbers, but has {}", key,
       value.is_scalar() ? printable(trim(value.raw_json_token()), 40) : "a list or object");
}

[[gnu::always_inline]] inline double read_number(ondemand::value value, std::string_view key) {
  double number = 0;
  return value.get_double().get(number) == simdjson::SUCCESS ? number
                                                             : read_quoted_number(value, key);
}

inline int64_t read_integer(ondemand::value value, std::string_view key) {
  int64_t whole = 0;
  if (value.get_int64().get(whole) == simdjson::SUCCESS) return whole;
  const double real = read_number(value, key);
  if (real != std::floor(real) || std::abs(real) > 1e15)
    fail("\"{}\" must be a whole number, not {}", key, real);
  return static_cast<int64_t>(real);
}

inline ImageId read_id(ondemand::value value, std::string_view key) {
  if (value.type() == ondemand::json_type::string) return std::string(std::string_view(value));
  return read_integer(value, key);
}

inline CocoBox read_box(ondemand::value value) {
  std::array<double, 4> numbers{};
  size_t count = 0;
  if (value.type() == ondemand::json_type::array) {
    for (const ondemand::value item : value.get_array()) {
      const double number = read_number(item, "bbox");
      if (count < 4) numbers[count] = number;
      ++count;
    }
  }
  if (count != 4) fail("\"bbox\" must be [x, y, width, height]");
  const auto [x, y, width, height] = numbers;
  if (width < 0 || height < 0)
    fail("\"bbox\" is [x, y, width, height], but its size is {} x {}", width, height);
  return {x, y, width, height};
}

/// The bytes after any byte-order mark, with the padding that simdjson reads past their end.
inline simdjson::padded_string_view padded(std::string& bytes) {
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  bytes.reserve(bytes.size() + simdjson::SIMDJSON_PADDING);
  return simdjson::padded_string_view(bytes.data(), bytes.size(), bytes.capacity());
}

/// Runs `read` on a document, which it must read to the end.
template <class Read>
void read_document(ondemand::parser& parser, simdjson::padded_string_view text, const Read& read) {
  ondemand::document document = parser.iterate(text);
  read(document);
  if (document.current_location().error() == simdjson::SUCCESS)
    fail("more follows the end of the JSON");
}

/// Runs `work`. Where that fails on text which is not JSON, the error gives the line and column.
template <class Work>
void with_syntax_errors(std::string_view text, const Work& work) {
  try {
    work();
  } catch (const simdjson::simdjson_error& error) {
    check_json_syntax(text);
    fail("{}", error.what());
  } catch (const Error&) {
    check_json_syntax(text);
    throw;
  }
}

}  // namespace firesight
