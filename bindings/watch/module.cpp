#include "convert.hpp"
#include "firesight/pipeline/cameras.hpp"

namespace firesight::python {

void bind_replay(py::module_& m);

namespace {

using namespace py::literals;
using Path = std::filesystem::path;

py::tuple to_row(const Message& message) {
  py::dict stills;
  for (const auto& [time, jpeg] : message.stills) stills[py::float_(time)] = py::bytes(jpeg);
  return py::make_tuple(message.json, py::bytes(message.jpeg), stills);
}

py::dict to_dict(const CameraStatus& camera) {
  py::dict suppressed;
  for (const MaskCount& mask : camera.suppressed) suppressed[py::str(mask.name)] = mask.boxes;
  return py::dict("name"_a = camera.name,
                  "state"_a = camera_state_names().at(static_cast<size_t>(camera.state)),
                  "cause"_a = to_text(camera.cause), "since"_a = camera.since,
                  "last_frame"_a = camera.last_frame, "searched"_a = camera.searched,
                  "dropped"_a = camera.dropped, "repeats"_a = camera.repeats,
                  "errors"_a = camera.errors, "moves"_a = camera.moves,
                  "open_events"_a = camera.open_events, "suppressed"_a = suppressed,
                  "condition"_a = camera_state_names().at(static_cast<size_t>(camera.condition)),
                  "views"_a = camera.views, "turned"_a = camera.turned);
}

py::dict to_dict(const WatchStatus& status) {
  py::list cameras;
  py::list sinks;
  for (const CameraStatus& camera : status.cameras) cameras.append(to_dict(camera));
  for (const SinkStatus& sink : status.sinks) {
    sinks.append(py::make_tuple(sink.name, sink.waiting, sink.delivered, sink.failures,
                                to_text(sink.cause)));
  }
  py::list notices;
  for (const std::string& notice : status.store_notices) notices.append(to_text(notice));
  return py::dict("cameras"_a = cameras, "webhooks"_a = sinks, "store_bytes"_a = status.store_bytes,
                  "unstored"_a = status.unstored, "store_error"_a = to_text(status.store_error),
                  "store_notices"_a = notices, "store_damage"_a = status.store_damage);
}

void bind_watcher(py::module_& m) {
  py::class_<WatchConfig>(m, "WatchConfig")
      .def(py::init(&read_watch_config), "path"_a)
      .def_property_readonly("model", [](const WatchConfig& self) { return to_text(self.model); })
      .def_property_readonly("store", [](const WatchConfig& self) { return self.options.store; })
      .def("try_webhooks",
           [](const WatchConfig& self) {
             py::dict results;
             for (const WebhookConfig& hook : self.webhooks) {
               const Receipt receipt = without_gil([&] { return try_webhook(hook); });
               results[py::str(hook.name)] =
                   py::make_tuple(receipt.kind == Receipt::Kind::kTaken, to_text(receipt.cause));
             }
             return results;
           })
      .def_property_readonly("webhook_count",
                             [](const WatchConfig& self) { return self.webhooks.size(); })
      .def_property_readonly("cameras", [](const WatchConfig& self) {
        py::dict cameras;
        for (const auto& [camera, source] : self.cameras)
          cameras[py::str(camera.name)] = py::cast(camera);
        return cameras;
      });
  py::class_<std::stop_source>(m, "Stop")
      .def(py::init())
      .def("request", &std::stop_source::request_stop);
  py::class_<Watcher>(m, "Watcher")
      .def(py::init([](const std::shared_ptr<Detector>& detector, const WatchConfig& config) {
        return make_watcher(detector, config);
      }))
      .def_property_readonly("url", &Watcher::url)
      .def("status",
           [](const Watcher& self) { return to_dict(without_gil([&] { return self.status(); })); })
      .def("run", [](Watcher& self, const std::stop_source& stop, bool once, py::handle on_message,
                     py::handle on_state, py::handle on_tick) {
        const WatchCallbacks callbacks{[&](const Message& message) {
                                         const AcquiredGil gil;
                                         call_python(on_message, to_row(message));
                                       },
                                       [&](const CameraStatus& status) {
                                         const AcquiredGil gil;
                                         call_python(on_state, py::make_tuple(to_dict(status)));
                                       },
                                       to_progress(on_tick)};
        without_gil([&] { self.run(stop.get_token(), callbacks, once); });
      });
  m.def("read_messages", [](const Path& store, py::handle use) {
    read_messages(store, [&](const Message& message) { call_python(use, to_row(message)); });
  });
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_watch, m) {
  pybind11::module_::import("firesight._core");
  firesight::python::bind_replay(m);
  firesight::python::bind_watcher(m);
}
