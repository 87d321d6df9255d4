#include "convert.hpp"
#include "firesight/pipeline/cameras.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

void bind_replay(py::module_& m) {
  py::class_<ConfirmOptions>(m, "ConfirmOptions")
      .def(py::init())
      .def_readwrite("threshold", &ConfirmOptions::threshold)
      .def_readwrite("confirm_seconds", &ConfirmOptions::confirm_seconds)
      .def_readwrite("end_seconds", &ConfirmOptions::end_seconds)
      .def("copy", [](const ConfirmOptions& self) { return self; })
      .def("check", &ConfirmOptions::check);
  py::class_<Camera>(m, "Camera")
      .def(py::init())
      .def_property_readonly("confirm", [](const Camera& self) { return self.confirm; });
  py::class_<Recording>(m, "Recording")
      .def_property_readonly("name", [](const Recording& self) { return to_text(self.name); })
      .def_readonly("threshold", &Recording::threshold)
      .def_property_readonly("errors", [](const Recording& self) {
        py::list errors;
        for (const std::string& error : self.errors) errors.append(to_text(error));
        return errors;
      });
  py::class_<ReplayedFire>(m, "ReplayedFire")
      .def_readonly("burns", &ReplayedFire::burns)
      .def_readonly("minutes_to_alert", &ReplayedFire::minutes_to_alert)
      .def_readonly("confirmed", &ReplayedFire::confirmed)
      .def_readonly("alarm_seconds", &ReplayedFire::alarm_seconds)
      .def_readonly("false_alerts", &ReplayedFire::false_alerts)
      .def_readonly("other_alerts", &ReplayedFire::other_alerts)
      .def_readonly("quiet_seconds", &ReplayedFire::quiet_seconds)
      .def_property_readonly("alerts", [](const ReplayedFire& self) {
        py::list rows;
        for (const Event& event : self.events) {
          const Box& box = event.latest.box;
          rows.append(py::make_tuple(event.started, py::make_tuple(box.x1, box.y1, box.x2, box.y2),
                                     event.latest.score));
        }
        return rows;
      });
  m.def("record", [](const Detector& detector, const Path& sequence, const Camera& camera,
                     py::handle progress) {
    const ProgressCallback tick = to_progress(progress);
    return without_gil([&] { return record(detector, sequence, camera, tick); });
  });
  m.def("save_recordings", &save_recordings);
  m.def("load_recordings", &load_recordings);
  m.def("replay", &replay, "recording"_a, "options"_a, "plumes"_a.none(true));
  m.def("summarise", [](const std::vector<ReplayedFire>& fires) {
    const ReplaySummary all = summarise_replays(fires);
    return py::make_tuple(all.fires, all.found, all.false_alerts, all.other_alerts,
                          all.median_minutes, all.mean_minutes, all.quiet_days, all.false_per_day,
                          all.false_per_day_at_most, all.unconfirmed, all.alarm_share);
  });
}

}  // namespace firesight::python
