// Outputs, folders and samples.
#include <pybind11/native_enum.h>

#include "core/parts.hpp"
#include "firesight/base/folder.hpp"
#include "firesight/base/output.hpp"
#include "firesight/base/samples.hpp"

namespace firesight::python {
namespace {

using Path = std::filesystem::path;

/// Python cannot say when an object goes, so the end has a call of its own.
struct Permission {
  std::optional<AllowOverwrite> allowed;
};

template <class Sample>
py::array from_samples(const py::array_t<Sample, py::array::c_style>& samples) {
  if (samples.ndim() != 3) throw UsageError("samples must be height x width x channels");
  check_image_size(samples.shape(1), samples.shape(0));
  const Size size{static_cast<int>(samples.shape(1)), static_cast<int>(samples.shape(0))};
  return to_array(to_image(std::span(samples.data(), samples.size()),
                           {size, static_cast<int>(samples.shape(2))}));
}

}  // namespace

void bind_files(py::module_& m) {
  py::native_enum<OutputKind>(m, "OutputKind", "enum.Enum")
      .value("REPORT", OutputKind::kReport)
      .value("DETECTIONS", OutputKind::kDetections)
      .value("DRAWING", OutputKind::kDrawing)
      .value("PICTURE", OutputKind::kPicture)
      .value("MODEL", OutputKind::kModel)
      .value("LABELS", OutputKind::kLabels)
      .finalize();
  m.def("write_file", [](const Path& path, std::string_view bytes) { write_file(path, bytes); });
  m.def("may_replace", [](const Path& path) { return may_replace(path); });
  m.def("check_outputs",
        [](const std::vector<std::pair<Path, OutputKind>>& pairs, const std::vector<Path>& inputs) {
          std::vector<Output> outputs;
          outputs.reserve(pairs.size());
          for (const auto& [path, kind] : pairs) outputs.push_back({path, kind});
          check_outputs(outputs, inputs);
        });
  py::class_<Permission>(m, "AllowOverwrite")
      .def(py::init([](const Path& place) {
        auto permission = std::make_unique<Permission>();
        permission->allowed.emplace(place);
        return permission;
      }))
      .def("close", [](Permission& self) { self.allowed.reset(); });
  m.def("list_files", &list_files, ReleaseGil());
  m.def("to_image", &from_samples<uint8_t>);
  m.def("to_image", &from_samples<uint16_t>);
}

}  // namespace firesight::python
