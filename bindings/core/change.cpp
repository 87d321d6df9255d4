#include "firesight/detect/change.hpp"

#include "core/parts.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<Alignment> =
    Record("firesight._core.Alignment", Shape::kTuple,
           "How far a frame has moved since an earlier one, in pixels.", FIELD(same_view),
           FIELD(dx), FIELD(dy));

void bind_change(py::module_& m) {
  bind_record<Alignment>(m);
  m.def(
      "align",
      [](const Pixels& frame, const Pixels& earlier) {
        const std::pair views{to_view(frame), to_view(earlier)};
        return to_python(without_gil([&] { return align(views.first, views.second); }));
      },
      "frame"_a, "earlier"_a);
  m.def(
      "change_between",
      [](const Pixels& frame, const Pixels& earlier) -> std::optional<Pixels> {
        const std::pair views{to_view(frame), to_view(earlier)};
        const auto change = without_gil([&] { return change_between(views.first, views.second); });
        return change ? std::optional(to_array(*change)) : std::nullopt;
      },
      "frame"_a, "earlier"_a);
}

}  // namespace firesight::python
