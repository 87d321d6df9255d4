#include "firesight/scene/question.hpp"

#include "firesight/base/file.hpp"
#include "firesight/scene/taxonomy.hpp"
#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

void bind_question(py::module_& m) {
  py::dict groups;
  for (const Scenario& scenario : scenarios()) groups[py::str(scenario.name)] = scenario.group;
  m.attr("SCENARIOS") = groups;
  py::list names;
  for (const Dimension& dimension : dimensions()) names.append(dimension.name);
  m.attr("DIMENSIONS") = py::tuple(names);

  py::class_<Question>(m, "Question", "`options` have no letters, and `answer` is an index.")
      .def_readonly("id", &Question::id)
      .def_readonly("image", &Question::image)
      .def_readonly("scenario", &Question::scenario)
      .def_readonly("group", &Question::group)
      .def_readonly("dimension", &Question::dimension)
      .def_readonly("text", &Question::text)
      .def_readonly("options", &Question::options)
      .def_readonly("answer", &Question::answer)
      .def(
          "prompt",
          [](const Question& self, std::string_view input) {
            return prompt(self, input_named(input));
          },
          "input"_a = name_of(Input::kImage))
      .def_property_readonly("rotations", &count_rotations)
      .def("rotated", &rotated, "steps"_a)
      .def("__repr__", [](const Question& self) {
        return py::str("Question({!r}, {!r}, {})").format(self.id, self.text, self.options);
      });
  m.def(
      "read_questions",
      [](const Path& path) {
        std::vector<Question> all;
        read_questions(path, [&](const Question& question) { all.push_back(question); });
        return all;
      },
      "path"_a, ReleaseGil());
  m.def(
      "checked_line",
      [](std::string_view line, const Path& folder) {
        return py::bytes(to_jsonl(parse_question(line, folder), folder));
      },
      "line"_a, "folder"_a);
  m.def(
      "write_folder",
      [](const Path& path,
         const Typed<py::function, "collections.abc.Callable[[pathlib.Path], object]">& fill) {
        write_folder(path, [&](const Path& staging) { fill(staging); });
      },
      "path"_a, "fill"_a);
}

}  // namespace firesight::python
