#include "firesight/metrics/test_set.hpp"

#include "core/parts.hpp"

namespace firesight::python {

void bind_test_set(py::module_& m) {
  py::class_<TestSet>(m, "TestSet", "What a model is scored on.")
      .def(py::init([](const Dataset& truth, const std::string& configuration,
                       std::optional<Dataset> negatives,
                       std::optional<std::vector<Dataset>> earlier) {
             return without_gil([&] {
               return TestSet(truth, {configuration, std::move(negatives), std::move(earlier)});
             });
           }),
           "truth"_a, "configuration"_a, "negatives"_a, "earlier"_a)
      .def_property_readonly("data", &TestSet::data)
      .def(
          "predict",
          [](const TestSet& self, const Detector& detector, const Loader& images,
             const OnProgress& progress) {
            return Predictions{without_gil(
                [&] { return self.predict(detector, images.load, to_progress(progress)); })};
          },
          "detector"_a, "loader"_a, "progress"_a)
      .def(
          "load_predictions",
          [](const TestSet& self, const Path& path, int threads) {
            return Predictions{self.load_predictions(path, threads)};
          },
          "path"_a, "threads"_a, ReleaseGil())
      .def(
          "parse_predictions",
          [](const TestSet& self, const std::string& json) {
            return Predictions{self.parse_predictions(json)};
          },
          "json"_a, ReleaseGil());
}

}  // namespace firesight::python
