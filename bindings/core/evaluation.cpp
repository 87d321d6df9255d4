#include "core/parts.hpp"
#include "firesight/configuration.hpp"
#include "firesight/detection_times.hpp"
#include "firesight/report.hpp"

namespace firesight::python {
namespace {

/// Holds predictions as they are, where a list would turn each into an object.
struct Predictions {
  std::vector<Prediction> rows;
};

py::dict to_estimates(const std::vector<std::pair<std::string, Estimate>>& metrics) {
  py::dict result;
  for (const auto& [name, each] : metrics)
    result[py::str(name)] = py::make_tuple(each.value, each.low, each.high);
  return result;
}

py::list to_rows(const std::vector<Mistake>& mistakes) {
  py::list rows;
  for (const auto& [image, label, box, score] : mistakes) {
    rows.append(py::make_tuple(
        image, label, py::make_tuple(box.x, box.y, box.x + box.width, box.y + box.height), score));
  }
  return rows;
}

void bind_report(py::module_& m) {
  py::class_<ReportOptions>(m, "ReportOptions")
      .def(py::init())
      .def_readwrite("threshold", &ReportOptions::threshold)
      .def_readwrite("iou", &ReportOptions::iou)
      .def_readwrite("rounds", &ReportOptions::rounds)
      .def_readwrite("confidence", &ReportOptions::confidence)
      .def_readwrite("seed", &ReportOptions::seed)
      .def_readwrite("threads", &ReportOptions::threads);
  m.def("report",
        [](const Dataset& truth, const Predictions& predictions, const ReportOptions& options) {
          Report all = without_gil([&] { return report(truth, predictions.rows, options); });
          py::list sweep;
          for (const auto& [at, precision, recall, accuracy, rate, f1, f1_paper] : all.sweep)
            sweep.append(py::make_tuple(at, precision, recall, accuracy, rate, f1, f1_paper));
          return py::dict(
              "coco"_a = std::move(all.coco), "metrics"_a = to_estimates(all.metrics),
              "positive_images"_a = all.positive_images, "negative_images"_a = all.negative_images,
              "scenes"_a = all.scenes, "sweep"_a = sweep, "confusion"_a = all.confusion,
              "misses"_a = to_rows(all.misses), "false_alarms"_a = to_rows(all.false_alarms));
        });
  m.def("compare", [](const Dataset& truth, const Predictions& first, const Predictions& second,
                      const ReportOptions& options, double second_threshold) {
    return to_estimates(without_gil(
        [&] { return compare(truth, first.rows, second.rows, options, second_threshold); }));
  });
}

using FireRow = std::tuple<py::object, std::optional<double>, std::optional<int64_t>>;

void bind_times(py::module_& m) {
  m.def("fire_frames", &fire_frames, ReleaseGil());
  m.def("load_times", [](const std::filesystem::path& path, const std::string& column) {
    py::list rows;
    for (const auto& [name, minutes, alarms] : load_times(path, column))
      rows.append(py::make_tuple(to_text(name), minutes, alarms));
    return rows;
  });
  m.def("summarise_times",
        [](const std::vector<FireRow>& rows, std::optional<double> miss_minutes) {
          std::vector<FireTime> fires;
          fires.reserve(rows.size());
          for (const auto& [name, minutes, alarms] : rows) fires.push_back({{}, minutes, alarms});
          const TimeSummary all = summarise_times(fires, miss_minutes);
          return py::dict("found"_a = all.found, "mean"_a = all.mean, "deviation"_a = all.deviation,
                          "mean_interval"_a = all.mean_interval, "median"_a = all.median,
                          "within_3"_a = all.within_3, "within_5"_a = all.within_5,
                          "cdf"_a = all.cdf, "false_alarms"_a = all.false_alarms);
        });
}

}  // namespace

void bind_evaluation(py::module_& m) {
  const py::class_<Loader> loader(m, "ImageLoader");
  py::class_<Predictions>(m, "Predictions").def("__len__", [](const Predictions& self) {
    return self.rows.size();
  });
  m.def(
      "load_predictions",
      [](const std::filesystem::path& path, const Dataset& truth, int threads) {
        return Predictions{load_predictions(path, truth, threads)};
      },
      "path"_a, "truth"_a, "threads"_a, ReleaseGil());
  m.def(
      "parse_predictions",
      [](const std::string& json, const Dataset& truth) {
        return Predictions{parse_predictions(json, truth)};
      },
      ReleaseGil());
  m.def("fold_predictions", [](const Predictions& given, const Dataset& owner) {
    return Predictions{fold_classes(given.rows, owner)};
  });
  m.def(
      "predict",
      [](const Detector& detector, const Dataset& data, const Loader& images, bool fold,
         py::handle callback, const std::vector<Dataset>& earlier) {
        const ProgressCallback progress = to_progress(callback);
        const EarlierFrames frames(earlier);
        return Predictions{without_gil(
            [&] { return predict(detector, data, images.load, progress, fold, &frames); })};
      },
      "detector"_a, "data"_a, "loader"_a, "fold"_a, "progress"_a, "earlier"_a);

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
      .def("_repr_html_",
           [](py::handle self) {
             return py::module_::import("firesight.base._html").attr("coco_table")(self);
           })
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
  bind_report(m);
  bind_times(m);
}

}  // namespace firesight::python
