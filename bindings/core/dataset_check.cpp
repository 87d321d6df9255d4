#include "firesight/data/dataset_check.hpp"

#include "core/parts.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<Problem> =
    Record("firesight._core.Problem", Shape::kTuple, "A bad box or image.", FIELD(kind),
           TEXT_FIELD(file), TEXT_FIELD(detail));

template <>
inline constexpr auto kRecord<SetSummary> =
    Record("firesight._core.SetSummary", Shape::kValue,
           "`boxes_by_size` counts the small, medium and large ones.", TEXT_FIELD(name),
           FIELD(images), FIELD(empty_images), FIELD(boxes), FIELD(scenes), FIELD(boxes_by_class),
           FIELD(image_sizes), FIELD(boxes_by_size), FIELD(notes), FIELD(problems));

template <>
inline constexpr auto kRecord<Leak> =
    Record("firesight._core.Leak", Shape::kTuple,
           "`kind` is file, video or look. `files` pairs images of `second` with their matches in "
           "`first`.",
           TEXT_FIELD(first), TEXT_FIELD(second), FIELD(kind),
           FIELD_AS(files, list_of(self.files, [](auto& each) {
                      return std::pair(to_text(each.first), to_text(each.second));
                    })));

template <>
inline constexpr auto kRecord<DataCheck> = Record(
    "firesight._core.DataCheck", Shape::kValue,
    "What each set holds, and what it shares with those before it.", FIELD(sets), FIELD(leaks));

void bind_dataset_check(py::module_& m) {
  bind_record<Problem>(m);
  bind_record<SetSummary>(m);
  bind_record<Leak>(m);
  bind_record<DataCheck>(m);
  m.def(
      "check_datasets",
      [](const std::vector<Dataset>& sets, const std::optional<Loader>& images,
         const OnProgress& progress) {
        const ImageLoader load = images.value_or(Loader()).load;
        return to_python(
            without_gil([&] { return check_datasets(sets, load, to_progress(progress)); }));
      },
      "sets"_a, "loader"_a, "progress"_a);
}

}  // namespace firesight::python
