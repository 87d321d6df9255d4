/// JSON text to and from nlohmann's values, with firesight's errors.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "core/fail.hpp"

namespace firesight {

using Json = nlohmann::json;

/// Runs `work` and turns a JSON exception from it into an Error.
template <class Work>
auto with_json_errors(const Work& work) {
  try {
    return work();
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.KIND] MESSAGE"
    std::string message(text.substr(text.find("] ") + 2, 200));
    for (char& c : message) c = c >= ' ' && c <= '~' ? c : '?';
    throw Error(message);
  }
}

inline Json parse_json(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("the text is UTF-16, but JSON must be saved as UTF-8");
  }
  return with_json_errors([&] { return Json::parse(text); });
}

/// One line of JSON. Bytes that are not UTF-8, as in some file names, become U+FFFD.
template <class AnyJson>
std::string dump_json(const AnyJson& value) {
  return value.dump(-1, ' ', false, AnyJson::error_handler_t::replace);
}

}  // namespace firesight
