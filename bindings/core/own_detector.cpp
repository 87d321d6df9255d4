// A Detector whose boxes come from a Python function.
#include <cmath>

#include "core/parts.hpp"

namespace firesight::python {
namespace {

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

void bind_own_detector(py::module_& m) {
  m.def("own_detector",
        [](const std::vector<std::string>& class_names, float threshold, int threads,
           py::function predict) -> std::shared_ptr<Detector> {
          DetectOptions{.threshold = threshold, .threads = threads}.check();
          if (class_names.empty()) throw UsageError("a detector needs at least one class");
          DetectorInfo info{.class_names = class_names,
                            .category_ids = {},
                            .threshold = threshold,
                            .threads = std::max(threads, 1),
                            .takes_reference = true};
          return std::make_shared<OwnDetector>(std::move(info), std::move(predict));
        });
}

}  // namespace firesight::python
