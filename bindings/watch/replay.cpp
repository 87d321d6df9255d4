#include "convert.hpp"
#include "firesight/pipeline/cameras.hpp"

namespace firesight::python {

using namespace py::literals;
using Path = std::filesystem::path;

namespace {

py::dict fields_of(const ReplaySummary& all) {
  return py::dict("fires"_a = all.fires, "found"_a = all.found, "false_alerts"_a = all.false_alerts,
                  "other_alerts"_a = all.other_alerts, "median_minutes"_a = all.median_minutes,
                  "mean_minutes"_a = all.mean_minutes, "quiet_days"_a = all.quiet_days,
                  "false_per_day"_a = all.false_per_day,
                  "false_per_day_at_most"_a = all.false_per_day_at_most,
                  "unconfirmed"_a = all.unconfirmed, "alarm_share"_a = all.alarm_share);
}

}  // namespace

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
  py::class_<ReplayedFire>(m, "ReplayedFire")
      .def_property_readonly("name", [](const ReplayedFire& self) { return to_text(self.name); })
      .def_property_readonly("errors",
                             [](const ReplayedFire& self) {
                               py::list errors;
                               for (const std::string& error : self.errors)
                                 errors.append(to_text(error));
                               return errors;
                             })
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
  py::class_<Replay>(m, "Replay")
      .def_readonly("sequences", &Replay::sequences)
      .def_property_readonly("summary", [](const Replay& self) { return fields_of(self.summary); })
      .def_readonly("threshold", &Replay::threshold)
      .def_readonly("minutes_to_alert", &Replay::minutes_to_alert);
  m.def(
      "record",
      [](const Detector& detector, const Path& sequence, const Camera& camera,
         py::handle progress) {
        const ProgressCallback tick = to_progress(progress);
        return without_gil([&] { return record(detector, sequence, camera, tick); });
      },
      "detector"_a, "sequence"_a, "camera"_a, "progress"_a);
  m.def("save_recordings", &save_recordings, "path"_a, "recordings"_a);
  m.def("load_recordings", &load_recordings, "path"_a);
  m.def("replay_all", &replay_all, "recordings"_a, "options"_a, "plumes"_a.none(true),
        ReleaseGil());
  m.def(
      "sweep_replays",
      [](const std::vector<Recording>& recordings, const ConfirmOptions& options,
         const Dataset* plumes, const std::optional<std::vector<double>>& thresholds) {
        std::vector<std::pair<double, py::dict>> rows;
        for (const auto& [threshold, summary] : without_gil([&] {
               return sweep_replays(recordings, options, plumes,
                                    thresholds.value_or(default_sweep()));
             })) {
          rows.emplace_back(threshold, fields_of(summary));
        }
        return rows;
      },
      "recordings"_a, "options"_a, "plumes"_a.none(true), "thresholds"_a);
}

}  // namespace firesight::python
