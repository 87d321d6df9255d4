#include "convert.hpp"
#include "firesight/pipeline/scene.hpp"

PYBIND11_MODULE(_chat, m) {
  using namespace firesight;
  using namespace firesight::python;
  using scene::ConnectOptions;

  py::module_::import("firesight._scene");
  py::class_<Endpoint>(m, "Endpoint")
      .def(py::init())
      .def_readwrite("url", &Endpoint::url)
      .def_readwrite("model", &Endpoint::model)
      .def_readwrite("api_key", &Endpoint::api_key)
      .def_readwrite("max_tokens", &Endpoint::max_tokens)
      .def_readwrite("temperature", &Endpoint::temperature)
      .def_readwrite("extra", &Endpoint::extra)
      .def_readwrite("timeout_seconds", &Endpoint::timeout_seconds)
      .def_readwrite("retries", &Endpoint::retries);
  py::class_<ConnectOptions>(m, "ConnectOptions")
      .def(py::init())
      .def_readwrite("concurrency", &ConnectOptions::concurrency)
      .def_readwrite("max_side", &ConnectOptions::max_side);
  m.def("connect", &scene::connect, "endpoint"_a, "options"_a);
  m.def(
      "list_images",
      [](const Path& folder, const std::string& scenario, const OnProgress& progress) {
        return without_gil(
            [&] { return scene::list_images(folder, scenario, to_progress(progress)); });
      },
      "folder"_a, "scenario"_a, "progress"_a);
}
