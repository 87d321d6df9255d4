#include "firesight/detection_times.hpp"

#include "core/parts.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<TimeSummary> =
    Record("firesight._core.TimeSummary", Shape::kValue,
           "`mean_interval` is at 95%, over resamplings of the fires. `cdf` has minutes, and the "
           "share found by then.",
           FIELD(found), FIELD(mean), FIELD(deviation), FIELD(mean_interval), FIELD(median),
           FIELD(within_3), FIELD(within_5), FIELD(cdf), FIELD(false_alarms));

void bind_detection_times(py::module_& m) {
  bind_record<FireTime>(m);
  bind_record<TimeSummary>(m);
  m.def(
      "load_times",
      [](const Path& path, const std::string& column) {
        return to_python(load_times(path, column));
      },
      "path"_a, "column"_a);
  using Row = std::tuple<py::object, std::optional<double>, std::optional<int64_t>>;
  m.def(
      "summarise_times",
      [](const std::vector<Row>& rows, std::optional<double> miss_minutes) {
        const auto to_fire = [](const Row& row) {
          return FireTime{{}, std::get<1>(row), std::get<2>(row)};
        };
        return to_python(summarise_times(list_of(rows, to_fire), miss_minutes));
      },
      "fires"_a, "miss_minutes"_a);
}

}  // namespace firesight::python
