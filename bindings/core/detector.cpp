#include <cmath>

#include "core/parts.hpp"
#include "firesight/assignment.hpp"

namespace firesight::python {
namespace {

using Predict = Typed<py::function,
                      "collections.abc.Callable[[numpy.typing.NDArray[numpy.uint8], "
                      "numpy.typing.NDArray[numpy.uint8] | None, float], object]">;

/// A Detector whose boxes come from a Python function.
class OwnDetector final : public Detector {
 public:
  OwnDetector(DetectorInfo info, py::function predict)
      : Detector(std::move(info)), predict_(std::move(predict)) {}
  OwnDetector(const OwnDetector&) = delete;
  OwnDetector& operator=(const OwnDetector&) = delete;
  ~OwnDetector() override {
    const AcquiredGil gil;
    Py_XDECREF(predict_.release().ptr());
  }

 protected:
  [[nodiscard]] Detections predict(const Query& query) const override {
    // Copies, as the function may keep or change them.
    const Image image(query.image);
    const std::optional<Image> reference(query.reference);
    const AcquiredGil gil;
    const py::object earlier = reference ? py::object(to_array(*reference)) : py::none();
    const py::object rows =
        call_python(predict_, py::make_tuple(to_array(image), earlier, query.threshold));
    Detections found = to_detections(rows.cast<DetectionRows>());
    for (const auto& [box, score, label] : found) {
      if (!std::isfinite(box.x1 + box.y1 + box.x2 + box.y2) || box.x2 < box.x1 || box.y2 < box.y1 ||
          !(score >= 0 && score <= 1) || label < 0 || label >= std::ssize(class_names())) {
        throw UsageError(
            "predict must give corners x1 y1 x2 y2, scores from 0 to 1, and labels that index "
            "class_names");
      }
    }
    std::erase_if(found, [&](const Detection& each) { return each.score < query.threshold; });
    sort_by_score(found);
    return found;
  }

 private:
  py::function predict_;
};

}  // namespace

void bind_detector(py::module_& m) {
  py::class_<Progress>(m, "Progress")
      .def(py::init<std::string, int64_t, int64_t>(), "stage"_a, "done"_a, "total"_a = 0)
      .def_readonly("stage", &Progress::stage)
      .def_readonly("done", &Progress::done)
      .def_readonly("total", &Progress::total)
      .def_readonly("detail", &Progress::detail);

  py::class_<DetectorInfo>(m, "DetectorInfo")
      .def_readonly("class_names", &DetectorInfo::class_names)
      .def_readonly("category_ids", &DetectorInfo::category_ids)
      .def_readonly("threshold", &DetectorInfo::threshold)
      .def_readonly("threads", &DetectorInfo::threads)
      .def_readonly("takes_reference", &DetectorInfo::takes_reference)
      .def_readonly("device", &DetectorInfo::device)
      .def_readonly("precision", &DetectorInfo::precision);

  bind_record<Detections>(m);
  bind_record<FrameResult>(m);
  py::classh<Detector>(m, "Detector")
      .def_property_readonly("info", &Detector::info)
      .def(
          "detect",
          [](const Detector& self, const Pixels& image, std::optional<float> threshold,
             const std::optional<Pixels>& reference, int tile) {
            const ImageView view = to_view(image);
            DetectOptions options{.threshold = threshold, .tile = tile, .progress = to_progress()};
            if (reference) options.reference = to_view(*reference);
            return to_python(without_gil([&] { return self.detect(view, options); }));
          },
          "image"_a, "threshold"_a, "reference"_a, "tile"_a);
  m.attr("DEFAULT_TILE") = kDefaultTile;
  m.def("is_placeholder", &is_placeholder, "class_name"_a);
  m.def(
      "assign",
      [](const Packed<double>& costs) {
        if (costs.ndim() != 2) throw UsageError("the costs must be a matrix");
        return assign({costs.data(), static_cast<size_t>(costs.size())},
                      static_cast<int>(costs.shape(0)), static_cast<int>(costs.shape(1)));
      },
      "costs"_a, "The (row, column) pairs of least total cost.");
  m.def(
      "own_detector",
      [](const std::vector<std::string>& class_names, float threshold, int threads,
         Predict predict) -> std::shared_ptr<Detector> {
        DetectOptions{.threshold = threshold, .threads = threads}.check();
        if (class_names.empty()) throw UsageError("a detector needs at least one class");
        DetectorInfo info{.class_names = class_names,
                          .category_ids = {},
                          .threshold = threshold,
                          .threads = std::max(threads, 1),
                          .takes_reference = true};
        return std::make_shared<OwnDetector>(std::move(info), std::move(predict));
      },
      "class_names"_a, "threshold"_a, "threads"_a, "predict"_a);
}

}  // namespace firesight::python
