#include "firesight/pipeline/cameras.hpp"
#include "results.hpp"

namespace firesight::python {

void bind_replay(py::module_& m) {
  py::class_<ConfirmOptions>(m, "ConfirmOptions")
      .def(py::init())
      .def_readwrite("threshold", &ConfirmOptions::threshold)
      .def_readwrite("confirm_seconds", &ConfirmOptions::confirm_seconds)
      .def_readwrite("end_seconds", &ConfirmOptions::end_seconds)
      .def("check", &ConfirmOptions::check);
  py::class_<Camera>(m, "Camera")
      .def(py::init())
      .def_property_readonly("confirm", [](const Camera& self) { return self.confirm; });
  const py::class_<Recording> recording(m, "Recording");
  m.def(
      "record",
      [](const Detector& detector, const Path& sequence, const Camera& camera,
         const OnProgress& progress) {
        const ProgressCallback tick = to_progress(progress);
        return without_gil([&] { return record(detector, sequence, camera, tick); });
      },
      "detector"_a, "sequence"_a, "camera"_a, "progress"_a);
  m.def("save_recordings", &save_recordings, "path"_a, "recordings"_a);
  m.def("load_recordings", &load_recordings, "path"_a);
  using Plumes = std::optional<const Dataset*>;
  m.def(
      "replay_all",
      [](const std::vector<Recording>& recordings, const ConfirmOptions& options, Plumes plumes) {
        return to_python(
            without_gil([&] { return replay_all(recordings, options, plumes.value_or(nullptr)); }));
      },
      "recordings"_a, "options"_a, "plumes"_a);
  m.def(
      "sweep_replays",
      [](const std::vector<Recording>& recordings, const ConfirmOptions& options, Plumes plumes,
         const std::optional<std::vector<double>>& thresholds) {
        const std::vector<SweepPoint> points = without_gil([&] {
          return sweep_replays(recordings, options, plumes.value_or(nullptr),
                               thresholds.value_or(default_sweep()));
        });
        return dict_of(points, [](auto& each) { return std::pair(each.threshold, each.summary); });
      },
      "recordings"_a, "options"_a, "plumes"_a, "thresholds"_a);
}

}  // namespace firesight::python
