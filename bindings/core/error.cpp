#include "core/parts.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/base/url.hpp"

namespace firesight::python {

void bind_error(py::module_& m) {
  static const py::handle error = py::exception<Error>(m, "Error").release();
  static const py::handle usage =
      py::exception<UsageError>(m, "UsageError",
                                py::make_tuple(error, py::handle(PyExc_ValueError)))
          .release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this signature.
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const UsageError& cause) {
      py::set_error(usage, to_text(remove_secrets(cause.what())));
    } catch (const Error& cause) {
      py::set_error(error, to_text(remove_secrets(cause.what())));
    }
  });

  m.def("redact", [](const Path& url) { return to_text(redact(url.string())); }, "url"_a);
  m.def("add_secret", [](const Path& secret) { add_secret(secret.string()); }, "secret"_a);
  m.def("add_secrets_of", [](const Path& url) { add_secrets_of(url.string()); }, "url"_a);
  m.def(
      "remove_secrets",
      [](const py::str& text) {
        const py::bytes bytes = text.attr("encode")("utf-8", "surrogateescape");
        return to_text(remove_secrets(std::string_view(bytes)));
      },
      "text"_a);
}

}  // namespace firesight::python
