#include "core/parts.hpp"
#include "firesight/assignment.hpp"
#include "firesight/evaluation.hpp"
#include "firesight/file.hpp"
#include "firesight/url.hpp"

namespace firesight::python {
namespace {

void bind_errors(py::module_& m) {
  static const py::handle error = py::exception<Error>(m, "Error").release();
  static const py::handle usage =
      py::exception<UsageError>(m, "UsageError",
                                py::make_tuple(error, py::handle(PyExc_ValueError)))
          .release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const UsageError& cause) {
      py::set_error(usage, to_text(cause.what()));
    } catch (const Error& cause) {
      py::set_error(error, to_text(cause.what()));
    }
  });
}

void bind_detector(py::module_& m) {
  py::class_<Progress>(m, "Progress")
      .def_readonly("stage", &Progress::stage)
      .def_readonly("done", &Progress::done)
      .def_readonly("total", &Progress::total)
      .def_readonly("detail", &Progress::detail);

  py::class_<DetectorInfo>(m, "DetectorInfo")
      .def_readonly("class_names", &DetectorInfo::class_names)
      .def_readonly("category_ids", &DetectorInfo::category_ids)
      .def_readonly("threshold", &DetectorInfo::threshold)
      .def_readonly("threads", &DetectorInfo::threads)
      .def_readonly("device", &DetectorInfo::device)
      .def_readonly("precision", &DetectorInfo::precision);

  py::classh<Detector>(m, "Detector")
      .def_property_readonly("info", &Detector::info)
      .def(
          "detect",
          [](const Detector& self, const py::array& image, std::optional<float> threshold,
             const std::optional<py::array>& reference, int tile) {
            const ImageView view = to_view(image);
            DetectOptions options{.threshold = threshold, .tile = tile, .progress = to_progress()};
            if (reference) options.reference = to_view(*reference);
            return to_arrays(without_gil([&] { return self.detect(view, options); }));
          },
          "image"_a, "threshold"_a, "reference"_a, "tile"_a);
  m.attr("DEFAULT_TILE") = kDefaultTile;
  m.def("is_placeholder", &is_placeholder, "class_name"_a);
  m.def(
      "assign",
      [](const py::array_t<double, py::array::c_style | py::array::forcecast>& costs) {
        if (costs.ndim() != 2) throw UsageError("the costs must be a matrix");
        return assign({costs.data(), static_cast<size_t>(costs.size())},
                      static_cast<int>(costs.shape(0)), static_cast<int>(costs.shape(1)));
      },
      "costs"_a, "The (row, column) pairs of least total cost.");
}

void bind_dataset(py::module_& m) {
  py::class_<Dataset>(m, "Dataset", "Labelled images.")
      .def_readonly("class_names", &Dataset::class_names)
      .def_readonly("category_ids", &Dataset::category_ids)
      .def_property_readonly("num_images", &Dataset::num_images)
      .def_property_readonly("num_boxes", &Dataset::num_boxes)
      .def_property_readonly("paths",
                             [](const Dataset& self) {
                               py::list paths;
                               for (const auto& image : self.images)
                                 paths.append(self.path_of(image));
                               return paths;
                             })
      .def_property_readonly("box_counts",
                             [](const Dataset& self) {
                               py::list counts;
                               for (const auto& image : self.images)
                                 counts.append(image.annotations.size());
                               return counts;
                             })
      .def_property_readonly("scenes",
                             [](const Dataset& self) {
                               py::set scenes;
                               for (const auto& image : self.images) scenes.add(image.group());
                               return scenes;
                             })
      .def(
          "hold_out",
          [](const Dataset& self, const std::set<std::string>& scenes) {
            auto [kept, held_out] = hold_out(self, scenes);
            return std::pair{std::move(kept), std::move(held_out)};
          },
          "scenes"_a, "Split into (kept, held out) by the names of scenes.")
      .def("__len__", &Dataset::num_images)
      .def("__repr__", [](const Dataset& self) {
        return py::str("Dataset({} images, {} boxes, classes {})")
            .format(self.num_images(), self.num_boxes(), self.class_names);
      });
  m.def(
      "load_dataset",
      [](const std::filesystem::path& path, const std::optional<std::filesystem::path>& images) {
        return load_dataset(path, images.value_or(""));
      },
      "path"_a, "images"_a = py::none(), ReleaseGil(),
      "Read a COCO file. `images` is the folder of its images, where they are not found nearby.");
}

/// Holds predictions as they are, where a list would turn each into an object.
struct Predictions {
  std::vector<Prediction> rows;
};

void bind_evaluation(py::module_& m) {
  const py::class_<Loader> loader(m, "ImageLoader");
  py::class_<Predictions>(m, "Predictions").def("__len__", [](const Predictions& self) {
    return self.rows.size();
  });
  m.def(
      "load_predictions",
      [](const std::filesystem::path& path, const Dataset& truth) {
        return Predictions{load_predictions(path, truth)};
      },
      "path"_a, "truth"_a, ReleaseGil());
  m.def(
      "predict",
      [](const Detector& detector, const Dataset& data, const Loader& images) {
        const ProgressCallback progress = to_progress();
        return Predictions{
            without_gil([&] { return predict(detector, data, images.load, progress); })};
      },
      "detector"_a, "data"_a, "loader"_a);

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
      .def("average_precision", &Evaluation::average_precision, "iou"_a)
      .def("__repr__", [](const Evaluation& self) {
        return py::str("Evaluation(AP {:.3f}, AP50 {:.3f})").format(self.stats[0], self.stats[1]);
      });
  m.def(
      "evaluate",
      [](const Dataset& truth, const Predictions& predictions, const std::vector<double>& ious,
         const std::optional<std::array<int, 3>>& max_detections) {
        EvaluateOptions options{ious};
        if (max_detections) options.max_detections = *max_detections;
        return evaluate(truth, predictions.rows, options);
      },
      "truth"_a, "predictions"_a, "iou_thresholds"_a, "max_detections"_a, ReleaseGil());
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_core, m) {
  m.attr("__version__") = FIRESIGHT_VERSION;
  m.attr("TORCH_VERSION") = FIRESIGHT_TORCH_VERSION;
  m.def("write_file", &firesight::write_file);
  m.def("redact", [](const std::filesystem::path& url) {
    return firesight::python::to_text(firesight::redact(url.string()));
  });
  firesight::python::bind_errors(m);
  firesight::python::bind_detector(m);
  firesight::python::bind_dataset(m);
  firesight::python::bind_evaluation(m);
  firesight::python::bind_svdd(m);
  firesight::python::bind_flame(m);
}
