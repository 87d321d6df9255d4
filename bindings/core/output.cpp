#include "firesight/base/output.hpp"

#include <pybind11/native_enum.h>

#include "core/parts.hpp"
#include "firesight/base/folder.hpp"

namespace firesight::python {
namespace {

/// Python cannot say when an object goes, so the end has a call of its own.
struct Permission {
  std::optional<AllowOverwrite> allowed;
};

}  // namespace

void bind_output(py::module_& m) {
  py::native_enum<OutputKind>(m, "OutputKind", "enum.Enum")
      .value("REPORT", OutputKind::kReport)
      .value("DETECTIONS", OutputKind::kDetections)
      .value("DRAWING", OutputKind::kDrawing)
      .value("PICTURE", OutputKind::kPicture)
      .value("MODEL", OutputKind::kModel)
      .value("LABELS", OutputKind::kLabels)
      .finalize();
  m.def(
      "write_file",
      [](const Path& path, const py::bytes& bytes) { write_file(path, std::string_view(bytes)); },
      "path"_a, "data"_a);
  m.def("may_replace", [](const Path& path) { return may_replace(path); }, "path"_a);
  m.def(
      "check_outputs",
      [](const std::vector<std::pair<Path, OutputKind>>& pairs, const std::vector<Path>& inputs) {
        std::vector<Output> outputs;
        outputs.reserve(pairs.size());
        for (const auto& [path, kind] : pairs) outputs.push_back({path, kind});
        check_outputs(outputs, inputs);
      },
      "outputs"_a, "inputs"_a);
  py::class_<Permission>(m, "AllowOverwrite")
      .def(py::init([](const Path& place) {
             auto permission = std::make_unique<Permission>();
             permission->allowed.emplace(place);
             return permission;
           }),
           "place"_a)
      .def("close", [](Permission& self) { self.allowed.reset(); });
  m.def("list_files", &list_files, ReleaseGil(), "folder"_a);
}

}  // namespace firesight::python
