#include "firesight/scene/probe.hpp"

#include "firesight/scene/generate.hpp"
#include "scene/parts.hpp"

namespace firesight::python {
namespace {

using namespace scene;
using Embeddings = Packed<float>;

Points<float> to_points(const Embeddings& array) {
  if (array.ndim() != 2) throw UsageError("embeddings must be an N x D array");
  return Points<float>::row_major(array.data(), array.shape(0), array.shape(1));
}

}  // namespace

template <>
inline constexpr auto kRecord<ProbeClasses> =
    Record("firesight._scene.ProbeClasses", Shape::kTuple,
           "The classes in order, and an index into them for each picture.", TEXT_FIELD(names),
           FIELD(labels));

void bind_probe(py::module_& m) {
  bind_record<ProbeClasses>(m);
  py::class_<ClassScore>(m, "ClassScore")
      .def_readonly("precision", &ClassScore::precision)
      .def_readonly("recall", &ClassScore::recall)
      .def_readonly("f1", &ClassScore::f1)
      .def_readonly("support", &ClassScore::support)
      .def("__repr__", [](const ClassScore& self) {
        return py::str("ClassScore(precision={:.3f}, recall={:.3f}, f1={:.3f}, support={})")
            .format(self.precision, self.recall, self.f1, self.support);
      });
  py::class_<Classification>(m, "Classification")
      .def_property_readonly("predictions",
                             [](const Classification& self) {
                               return py::array_t<int>(std::ssize(self.predictions),
                                                       self.predictions.data());
                             })
      .def_readonly("accuracy", &Classification::accuracy)
      .def_readonly("macro", &Classification::macro)
      .def_readonly("classes", &Classification::classes);
  py::class_<ProbeStep>(m, "ProbeStep")
      .def_readonly("fraction", &ProbeStep::fraction)
      .def_readonly("train_images", &ProbeStep::train_images)
      .def_readonly("draws", &ProbeStep::draws)
      .def_readonly("mean", &ProbeStep::mean)
      .def_readonly("deviation", &ProbeStep::deviation);
  py::class_<ProbeOptions>(m, "ProbeOptions")
      .def(py::init())
      .def_readwrite("fractions", &ProbeOptions::fractions)
      .def_readwrite("seeds", &ProbeOptions::seeds)
      .def_readwrite("seed", &ProbeOptions::seed)
      .def_readwrite("c", &ProbeOptions::c)
      .def_readwrite("threads", &ProbeOptions::threads)
      .def("check", &ProbeOptions::check);

  m.def(
      "probe_classes",
      [](const std::vector<SceneImage>& images) {
        return to_python(probe_classes(list_of(images, [](auto& each) { return each.scenario; })));
      },
      "images"_a);
  m.def("class_prompt", &class_prompt, "label"_a);
  m.def(
      "zero_shot",
      [](const Embeddings& images, const Embeddings& texts, const std::vector<int>& labels) {
        const Points<float> rows = to_points(images), prompts = to_points(texts);
        return without_gil([&] { return zero_shot(rows, prompts, labels); });
      },
      "images"_a, "texts"_a, "labels"_a);
  m.def(
      "linear_probe",
      [](const Embeddings& images, const std::vector<int>& labels, const ProbeOptions& options,
         const OnProgress& progress) {
        const Points<float> rows = to_points(images);
        return without_gil(
            [&] { return linear_probe(rows, labels, options, to_progress(progress)); });
      },
      "images"_a, "labels"_a, "options"_a, "progress"_a);
}

}  // namespace firesight::python
