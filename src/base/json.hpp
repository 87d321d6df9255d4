/// JSON text to and from nlohmann's values, with firesight's errors.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace firesight {

using Json = nlohmann::json;

/// Runs `work` and turns a JSON exception from it into an Error.
template <class Work>
auto with_json_errors(const Work& work) {
  try {
    return work();
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.KIND] MESSAGE"
    throw Error(printable(text.substr(text.find("] ") + 2), 200));
  }
}

inline void refuse_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("the text is UTF-16, but JSON must be saved as UTF-8");
  }
}

inline Json parse_json(std::string_view text) {
  refuse_utf16(text);
  return with_json_errors([&] { return Json::parse(text); });
}

/// Throws what `parse_json` would, without building the value.
inline void check_json_syntax(std::string_view text) {
  refuse_utf16(text);
  const auto keep_nothing = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 1000) fail("it is nested more than 1,000 levels deep");
    return false;
  };
  with_json_errors([&] { return Json::parse(text, keep_nothing); });
}

/// One line of JSON. Bytes that are not UTF-8, as in some file names, become U+FFFD.
template <class AnyJson>
std::string dump_json(const AnyJson& value) {
  return value.dump(-1, ' ', false, AnyJson::error_handler_t::replace);
}

}  // namespace firesight
