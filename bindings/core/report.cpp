#include "firesight/report.hpp"

#include "core/parts.hpp"

namespace firesight::python {

template <>
inline constexpr auto kRecord<OperatingPoint> =
    Record("firesight._core.OperatingPoint", Shape::kTuple, "The figures at one threshold.",
           FIELD(threshold), FIELD(precision), FIELD(recall), FIELD(frame_accuracy),
           FIELD(false_positive_rate), FIELD(f1), FIELD(f1_paper));

template <>
inline constexpr auto kRecord<Mistake> = Record(
    "firesight._core.Mistake", Shape::kTuple,
    "`image` indexes the truth's images. A miss has the best `score` of any box that overlaps it.",
    FIELD(image), FIELD(label), FIELD_AS(xyxy, to_corners(self.box)), FIELD(score));

struct Comparison {
  Estimates metrics;
};

/// A report's text has the comparison in it, so the two are converted together.
struct ComparedReport : Report {
  std::optional<Comparison> comparison;
};

template <>
inline constexpr auto kRecord<Comparison> = Record(
    "firesight._core.Comparison", Shape::kObject, "The second model's figures less the first's.",
    FIELD_AS(metrics, dict_of(self.metrics)), FIELD_AS(text, difference_to_string(self.metrics)));

template <>
inline constexpr auto kRecord<ComparedReport> =
    Record("firesight._core.Report", Shape::kObject,
           "`metrics` are Nemo's columns. `confusion` is true by predicted class; last come false "
           "alarms and misses. `notes` count what was left out or assumed, and boxes whose class "
           "was never predicted.",
           FIELD(coco), FIELD_AS(metrics, dict_of(self.metrics)), FIELD(positive_images),
           FIELD(negative_images), FIELD(scenes), FIELD(sweep), FIELD(confusion), FIELD(misses),
           FIELD(false_alarms), FIELD(notes), FIELD(comparison),
           FIELD_AS(text, to_string(self, self.comparison.value_or(Comparison()).metrics)));

void bind_report(py::module_& m) {
  bind_record<Estimate>(m);
  bind_record<OperatingPoint>(m);
  bind_record<Mistake>(m);
  bind_record<Comparison>(m);
  bind_record<ComparedReport>(m);
  py::class_<ReportOptions>(m, "ReportOptions")
      .def(py::init())
      .def_readwrite("threshold", &ReportOptions::threshold)
      .def_readwrite("iou", &ReportOptions::iou)
      .def_readwrite("rounds", &ReportOptions::rounds)
      .def_readwrite("confidence", &ReportOptions::confidence)
      .def_readwrite("seed", &ReportOptions::seed)
      .def_readwrite("threads", &ReportOptions::threads);
  m.def(
      "coco_figures", [](const Evaluation& coco) { return dict_of(coco_figures(coco)); }, "coco"_a,
      "pycocotools' twelve, with NaN for its -1.");
  m.def(
      "report",
      [](const Dataset& truth, const Predictions& first, const ReportOptions& options,
         std::optional<const Predictions*> second, std::optional<double> second_threshold) {
        return to_python(without_gil([&] {
          ComparedReport all{report(truth, first.rows, options), {}};
          if (second)
            all.comparison =
                Comparison{compare(truth, first.rows, (*second)->rows, options, second_threshold)};
          return all;
        }));
      },
      "truth"_a, "first"_a, "options"_a, "second"_a, "second_threshold"_a);
}

}  // namespace firesight::python
