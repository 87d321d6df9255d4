#include "firesight/scene/generate.hpp"

#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

template <>
inline constexpr auto kRecord<Generation> =
    Record("firesight._scene.Generation", Shape::kTuple,
           "Each picture is in one of the first five counts. `partial` ones have a caption, but "
           "too few valid questions.",
           FIELD(complete), FIELD(partial), FIELD(irrelevant), FIELD(unclear), FIELD(failed),
           FIELD(questions), TEXT_FIELD(failure));

void bind_generate(py::module_& m) {
  bind_record<Generation>(m);
  py::class_<SceneImage>(m, "SceneImage")
      .def_readonly("path", &SceneImage::path)
      .def_property_readonly("scenario",
                             [](const SceneImage& self) { return to_text(self.scenario); });
  py::class_<GenerateOptions>(m, "GenerateOptions")
      .def(py::init())
      .def_readwrite("questions", &GenerateOptions::questions)
      .def_readwrite("filter", &GenerateOptions::filter)
      .def_readwrite("schema", &GenerateOptions::schema)
      .def_readwrite("dimensions", &GenerateOptions::dimensions)
      .def_readwrite("guidance", &GenerateOptions::guidance);
  m.def(
      "generate",
      [](const std::vector<SceneImage>& images, const LanguageModel& model, const Path& folder,
         const GenerateOptions& options, const OnProgress& progress) {
        return to_python(without_gil(
            [&] { return generate(images, model, folder, options, to_progress(progress)); }));
      },
      "images"_a, "model"_a, "folder"_a, "options"_a, "progress"_a);
}

}  // namespace firesight::python
