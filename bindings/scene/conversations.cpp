#include "firesight/scene/conversations.hpp"

#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

template <>
inline constexpr auto kRecord<ConversationCounts> =
    Record("firesight._scene.ConversationCounts", Shape::kTuple, "The sizes of the two splits.",
           FIELD(train_images), FIELD(test_images), FIELD(train_questions), FIELD(test_questions));

void bind_conversations(py::module_& m) {
  bind_record<ConversationCounts>(m);
  py::class_<ConversationOptions>(m, "ConversationOptions")
      .def(py::init())
      .def_readwrite("test_share", &ConversationOptions::test_share)
      .def_readwrite("seed", &ConversationOptions::seed)
      .def_readwrite("name_scenario", &ConversationOptions::name_scenario);
  m.def(
      "export_conversations",
      [](const Path& questions, const Path& folder, const ConversationOptions& options,
         const OnProgress& progress) {
        return to_python(without_gil([&] {
          return export_conversations(questions, folder, options, to_progress(progress));
        }));
      },
      "questions"_a, "folder"_a, "options"_a, "progress"_a);
}

}  // namespace firesight::python
