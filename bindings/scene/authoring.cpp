#include "firesight/scene/conversations.hpp"
#include "firesight/scene/generate.hpp"
#include "firesight/scene/verify.hpp"
#include "scene/parts.hpp"

namespace firesight::python {
namespace {

using namespace scene;

void bind_generate(py::module_& m) {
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
  m.def("generate", [](const std::vector<SceneImage>& images, const LanguageModel& model,
                       const Path& folder, const GenerateOptions& options, py::handle progress) {
    const auto [complete, partial, irrelevant, unclear, failed, questions, failure] = without_gil(
        [&] { return generate(images, model, folder, options, to_progress(progress)); });
    return py::make_tuple(complete, partial, irrelevant, unclear, failed, questions,
                          to_text(failure));
  });
}

void bind_verify(py::module_& m) {
  m.attr("VERIFIERS") = kVerifiers;
  m.def("verify", [](const Path& questions, const std::array<LanguageModel, kVerifiers>& verifiers,
                     const Path& folder, py::handle progress) {
    const auto [agreed, disputed, outvoted, split, unanswered, agreement, sheet] =
        without_gil([&] { return verify(questions, verifiers, folder, to_progress(progress)); });
    return py::make_tuple(agreed, disputed, outvoted, split, unanswered, agreement, sheet);
  });
  m.def("apply_decisions",
        [](const Path& folder, const Path& out, const std::vector<Path>& sheets) {
          const auto [agreed, kept, relabelled, dropped, undecided] =
              without_gil([&] { return apply_decisions(folder, out, sheets); });
          return py::make_tuple(agreed, kept, relabelled, dropped, undecided);
        });
}

void bind_conversations(py::module_& m) {
  py::class_<ConversationOptions>(m, "ConversationOptions")
      .def(py::init())
      .def_readwrite("test_share", &ConversationOptions::test_share)
      .def_readwrite("seed", &ConversationOptions::seed)
      .def_readwrite("name_scenario", &ConversationOptions::name_scenario);
  m.def("export_conversations", [](const Path& questions, const Path& folder,
                                   const ConversationOptions& options, py::handle progress) {
    const auto [train_images, test_images, train_questions, test_questions] = without_gil(
        [&] { return export_conversations(questions, folder, options, to_progress(progress)); });
    return py::make_tuple(train_images, test_images, train_questions, test_questions);
  });
}

}  // namespace

void bind_authoring(py::module_& m) {
  bind_generate(m);
  bind_verify(m);
  bind_conversations(m);
}

}  // namespace firesight::python
