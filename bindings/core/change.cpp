#include "firesight/detect/change.hpp"

#include "core/parts.hpp"

namespace firesight::python {

void bind_change(py::module_& m) {
  m.def("align", [](const py::array& frame, const py::array& earlier) {
    const std::pair views{to_view(frame), to_view(earlier)};
    const auto [same_view, dx, dy] = without_gil([&] { return align(views.first, views.second); });
    return std::tuple(same_view, dx, dy);
  });
  m.def("change_between",
        [](const py::array& frame, const py::array& earlier) -> std::optional<py::array> {
          const std::pair views{to_view(frame), to_view(earlier)};
          const auto change =
              without_gil([&] { return change_between(views.first, views.second); });
          return change ? std::optional(to_array(*change)) : std::nullopt;
        });
}

}  // namespace firesight::python
