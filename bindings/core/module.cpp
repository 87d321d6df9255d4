#include "core/parts.hpp"
#include "firesight/assignment.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/base/url.hpp"

namespace firesight::python {
namespace {

void bind_errors(py::module_& m) {
  static const py::handle error = py::exception<Error>(m, "Error").release();
  static const py::handle usage =
      py::exception<UsageError>(m, "UsageError",
                                py::make_tuple(error, py::handle(PyExc_ValueError)))
          .release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const UsageError& cause) {
      py::set_error(usage, to_text(remove_secrets(cause.what())));
    } catch (const Error& cause) {
      py::set_error(error, to_text(remove_secrets(cause.what())));
    }
  });
}

void bind_detector(py::module_& m) {
  py::class_<Progress>(m, "Progress")
      .def(py::init<std::string, int64_t, int64_t>(), "stage"_a, "done"_a, "total"_a = 0)
      .def_readonly("stage", &Progress::stage)
      .def_readonly("done", &Progress::done)
      .def_readonly("total", &Progress::total)
      .def_readonly("detail", &Progress::detail);

  py::class_<DetectorInfo>(m, "DetectorInfo")
      .def_readonly("class_names", &DetectorInfo::class_names)
      .def_readonly("category_ids", &DetectorInfo::category_ids)
      .def_readonly("threshold", &DetectorInfo::threshold)
      .def_readonly("threads", &DetectorInfo::threads)
      .def_readonly("takes_reference", &DetectorInfo::takes_reference)
      .def_readonly("device", &DetectorInfo::device)
      .def_readonly("precision", &DetectorInfo::precision);

  py::classh<Detector>(m, "Detector")
      .def_property_readonly("info", &Detector::info)
      .def(
          "detect",
          [](const Detector& self, const py::array& image, std::optional<float> threshold,
             const std::optional<py::array>& reference, int tile) {
            const ImageView view = to_view(image);
            DetectOptions options{.threshold = threshold, .tile = tile, .progress = to_progress()};
            if (reference) options.reference = to_view(*reference);
            return to_arrays(without_gil([&] { return self.detect(view, options); }));
          },
          "image"_a, "threshold"_a, "reference"_a, "tile"_a);
  m.attr("DEFAULT_TILE") = kDefaultTile;
  m.def("is_placeholder", &is_placeholder, "class_name"_a);
  m.def(
      "assign",
      [](const py::array_t<double, py::array::c_style | py::array::forcecast>& costs) {
        if (costs.ndim() != 2) throw UsageError("the costs must be a matrix");
        return assign({costs.data(), static_cast<size_t>(costs.size())},
                      static_cast<int>(costs.shape(0)), static_cast<int>(costs.shape(1)));
      },
      "costs"_a, "The (row, column) pairs of least total cost.");
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_core, m) {
  m.attr("__version__") = FIRESIGHT_VERSION;
  m.attr("TORCH_VERSION") = FIRESIGHT_TORCH_VERSION;
  m.def("redact", [](const std::filesystem::path& url) {
    return firesight::python::to_text(firesight::redact(url.string()));
  });
  m.def("add_secret",
        [](const std::filesystem::path& secret) { firesight::add_secret(secret.string()); });
  m.def("add_secrets_of",
        [](const std::filesystem::path& address) { firesight::add_secrets_of(address.string()); });
  m.def("remove_secrets", [](const pybind11::str& text) {
    const pybind11::bytes bytes = text.attr("encode")("utf-8", "surrogateescape");
    return firesight::python::to_text(firesight::remove_secrets(std::string_view(bytes)));
  });
  firesight::python::bind_errors(m);
  firesight::python::bind_files(m);
  firesight::python::bind_detector(m);
  firesight::python::bind_own_detector(m);
  firesight::python::bind_change(m);
  firesight::python::bind_dataset(m);
  firesight::python::bind_evaluation(m);
  firesight::python::bind_svdd(m);
  firesight::python::bind_flame(m);
}
