#include "firesight/evaluation.hpp"

#include "core/parts.hpp"

namespace firesight::python {

void bind_evaluation(py::module_& m) {
  py::class_<Predictions>(m, "Predictions").def("__len__", [](const Predictions& self) {
    return self.rows.size();
  });

  const auto shaped = [](const Evaluation& self, const std::vector<double>& values, bool curves) {
    std::vector<py::ssize_t> shape{std::ssize(self.iou_thresholds), self.num_classes, kSizeClasses,
                                   3};
    if (curves) shape.insert(shape.begin() + 1, kRecallPoints);
    return py::array_t<double>(shape, values.data());
  };
  py::class_<Evaluation>(m, "Evaluation", "COCO box scores, laid out as pycocotools has them.")
      .def_readonly("iou_thresholds", &Evaluation::iou_thresholds)
      .def_property_readonly("stats",
                             [](const Evaluation& self) {
                               return py::array_t<double>(std::ssize(self.stats),
                                                          self.stats.data());
                             })
      .def_property_readonly(
          "precision", [=](const Evaluation& self) { return shaped(self, self.precision, true); })
      .def_property_readonly(
          "recall", [=](const Evaluation& self) { return shaped(self, self.recall, false); })
      .def_readonly("max_detections", &Evaluation::max_detections)
      .def_readonly("notes", &Evaluation::notes)
      .def("average_precision", &Evaluation::average_precision, "iou"_a, "size"_a = 0)
      .def("average_recall", &Evaluation::average_recall, "iou"_a, "size"_a = 0)
      .def("to_numpy", in_python<Records>("evaluation_table"),
           "A row for each of `stats`, with NaN for its -1.")
      .def("to_pandas", in_python<DataFrame>("to_pandas"))
      .def("_repr_html_", in_python<py::str>("evaluation_html"))
      .def("__repr__", [](const Evaluation& self) {
        return py::str("Evaluation(AP {:.3f}, AP50 {:.3f}, of the best {} boxes)")
            .format(self.stats[0], self.stats[1], self.max_detections.back());
      });
  m.def(
      "evaluate",
      [](const Dataset& truth, const Predictions& predictions, const std::vector<double>& ious,
         const std::optional<std::array<int, 3>>& max_detections, int threads) {
        EvaluateOptions options{.iou_thresholds = ious, .threads = threads};
        if (max_detections) options.max_detections = *max_detections;
        return evaluate(truth, predictions.rows, options);
      },
      "truth"_a, "predictions"_a, "iou_thresholds"_a, "max_detections"_a, "threads"_a,
      ReleaseGil());
}

}  // namespace firesight::python
