#include "firesight/base/file.hpp"
#include "firesight/base/language_model.hpp"
#include "firesight/scene/choice.hpp"
#include "firesight/scene/question.hpp"
#include "firesight/scene/taxonomy.hpp"
#include "scene/parts.hpp"

namespace firesight::python {
namespace {

using namespace scene;

/// A reply may be None, as the API's content may, or hold half of a surrogate pair.
std::string reply_bytes(const std::optional<py::str>& reply) {
  return reply ? reply->attr("encode")("utf-8", "replace").cast<std::string>() : "";
}

void bind_choice(py::module_& m) {
  m.def(
      "parse_choice",
      [](const std::optional<py::str>& reply, const std::vector<std::string>& options) {
        return parse_choice(reply_bytes(reply), options);
      },
      "reply"_a, "options"_a,
      "The letter of the option that a reply chose, or None where it chose none or several.");
  m.def(
      "parse_choice_as_published",
      [](const std::optional<py::str>& reply) {
        return parse_choice_as_published(reply_bytes(reply));
      },
      "reply"_a, "The letter that SAFIRE's published script would take, with its mistakes.");
}

void bind_questions(py::module_& m) {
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
  m.def("checked_line", [](std::string_view line, const Path& folder) {
    return py::bytes(to_jsonl(parse_question(line, folder), folder));
  });
  m.def("write_folder", [](const Path& path, const py::function& fill) {
    write_folder(path, [&](const Path& staging) { fill(staging); });
  });
}

}  // namespace
}  // namespace firesight::python

PYBIND11_MODULE(_scene, m) {
  using firesight::LanguageModel;
  pybind11::module_::import("firesight._core");
  pybind11::class_<LanguageModel>(m, "LanguageModel")
      .def_readonly("name", &LanguageModel::name)
      .def_readonly("settings", &LanguageModel::settings)
      .def("__repr__", [](const LanguageModel& self) {
        return pybind11::str("LanguageModel({!r}, {})").format(self.name, self.settings);
      });
  firesight::python::bind_choice(m);
  firesight::python::bind_questions(m);
  firesight::python::bind_scores(m);
  firesight::python::bind_authoring(m);
  firesight::python::bind_probe(m);
}
