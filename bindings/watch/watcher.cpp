#include "convert.hpp"
#include "firesight/pipeline/cameras.hpp"

namespace firesight::python {

void bind_replay(py::module_& m);

inline std::string state_name(CameraState state) {
  return camera_state_names().at(static_cast<size_t>(state));
}

template <>
inline constexpr auto kRecord<Message> =
    Record("firesight._watch.Message", Shape::kTuple, "A message as it is stored.", FIELD(json),
           FIELD_AS(jpeg, py::bytes(self.jpeg)),
           FIELD_AS(stills, dict_of(self.stills, [](auto& each) {
                      return std::pair(each.time, py::bytes(each.jpeg));
                    })));

template <>
inline constexpr auto kRecord<CameraStatus> = Record(
    "firesight._watch.CameraStatus", Shape::kValue,
    "`cause` is why it is blind, and `condition` the state that it would have without any box. "
    "Times are seconds since 1970. `suppressed` counts boxes by mask. `views` take turns behind "
    "its source, and it is `turned` to one that its heading and masks are not for.",
    FIELD(name), FIELD_AS(state, state_name(self.state)), TEXT_FIELD(cause), FIELD(since),
    FIELD(last_frame), FIELD(searched), FIELD(dropped), FIELD(repeats), FIELD(errors), FIELD(moves),
    FIELD(open_events),
    FIELD_AS(suppressed,
             dict_of(self.suppressed, [](auto& each) { return std::pair(each.name, each.boxes); })),
    FIELD_AS(condition, state_name(self.condition)), FIELD(views), FIELD(turned));

template <>
inline constexpr auto kRecord<SinkStatus> =
    Record("firesight._watch.WebhookStatus", Shape::kTuple,
           "A webhook's queue, and the cause of its last failure.", FIELD(name), FIELD(waiting),
           FIELD(delivered), FIELD(failures), TEXT_FIELD(cause));

template <>
inline constexpr auto kRecord<WatchStatus> = Record(
    "firesight._watch.WatchStatus", Shape::kValue,
    "`unstored` messages are held in memory, as the store cannot take them. `store_notices` say "
    "what was set aside, and what became of the queues of webhooks that have left. `store_damage` "
    "counts damaged or missing files and records.",
    FIELD_AS(cameras, dict_of(self.cameras, [](auto& each) { return std::pair(each.name, each); })),
    FIELD_AS(webhooks, self.sinks), FIELD(store_bytes), FIELD(unstored), TEXT_FIELD(store_error),
    TEXT_FIELD(store_notices), FIELD(store_damage));

template <>
inline constexpr auto kRecord<Receipt> =
    Record("firesight._watch.Receipt", Shape::kTuple, "A webhook's answer.",
           FIELD_AS(taken, self.kind == Receipt::Kind::kTaken), TEXT_FIELD(cause));

namespace {

using OnMessage =
    Typed<py::function, "collections.abc.Callable[[firesight._watch.Message], object]">;
using OnState =
    Typed<py::function, "collections.abc.Callable[[firesight._watch.CameraStatus], object]">;

template <class Result>
auto to_callback(py::handle function) {
  return [function](const Result& result) {
    const AcquiredGil gil;
    call_python(function, py::make_tuple(to_python(result)));
  };
}

void bind_watcher(py::module_& m) {
  bind_record<Message>(m);
  bind_record<CameraStatus>(m);
  bind_record<SinkStatus>(m);
  bind_record<WatchStatus>(m);
  bind_record<Receipt>(m);
  py::class_<WatchConfig>(m, "WatchConfig")
      .def(py::init(&read_watch_config), "path"_a)
      .def_property_readonly("model", [](const WatchConfig& self) { return to_text(self.model); })
      .def_property_readonly("store", [](const WatchConfig& self) { return self.options.store; })
      .def("try_webhooks",
           [](const WatchConfig& self) {
             return dict_of(self.webhooks, [](const WebhookConfig& hook) {
               return std::pair(hook.name, without_gil([&] { return try_webhook(hook); }));
             });
           })
      .def_property_readonly("webhook_count",
                             [](const WatchConfig& self) { return self.webhooks.size(); })
      .def_property_readonly("cameras", [](const WatchConfig& self) {
        return dict_of(self.cameras,
                       [](auto& each) { return std::pair(each.camera.name, each.camera); });
      });
  py::class_<std::stop_source>(m, "Stop")
      .def(py::init())
      .def("request", &std::stop_source::request_stop);
  py::class_<Watcher>(m, "Watcher")
      .def(py::init([](const std::shared_ptr<Detector>& detector, const WatchConfig& config) {
             return make_watcher(detector, config);
           }),
           "detector"_a, "config"_a)
      .def_property_readonly("url", &Watcher::url)
      .def(
          "status",
          [](const Watcher& self) { return to_python(without_gil([&] { return self.status(); })); })
      .def(
          "run",
          [](Watcher& self, const std::stop_source& stop, bool once, const OnMessage& on_message,
             const OnState& on_state, const OnProgress& on_tick) {
            const WatchCallbacks callbacks{to_callback<Message>(on_message),
                                           to_callback<CameraStatus>(on_state),
                                           to_progress(on_tick)};
            without_gil([&] { self.run(stop.get_token(), callbacks, once); });
          },
          "stop"_a, "once"_a, "on_message"_a, "on_state"_a, "on_tick"_a);
  m.def(
      "read_messages",
      [](const Path& store, const OnMessage& use) {
        read_messages(store, to_callback<Message>(use));
      },
      "store"_a, "use"_a);
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_watch, m) {
  pybind11::module_::import("firesight._core");
  firesight::python::bind_replay(m);
  firesight::python::bind_watcher(m);
}
