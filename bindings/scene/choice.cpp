#include "firesight/scene/choice.hpp"

#include "scene/parts.hpp"

namespace firesight::python {
namespace {

/// A reply may be None, as the API's content may, or hold half of a surrogate pair.
std::string reply_bytes(const std::optional<py::str>& reply) {
  return reply ? reply->attr("encode")("utf-8", "replace").cast<std::string>() : "";
}

}  // namespace

void bind_choice(py::module_& m) {
  m.def(
      "parse_choice",
      [](const std::optional<py::str>& reply, const std::vector<std::string>& options) {
        return parse_choice(reply_bytes(reply), options);
      },
      "reply"_a, "options"_a,
      "The letter of the option that a reply chose, or None where it chose none or several.");
  m.def(
      "parse_choice_as_published",
      [](const std::optional<py::str>& reply) {
        return parse_choice_as_published(reply_bytes(reply));
      },
      "reply"_a, "The letter that SAFIRE's published script would take, with its mistakes.");
}

}  // namespace firesight::python
