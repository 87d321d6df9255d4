#include "firesight/scene/evaluate.hpp"
#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

void bind_scores(py::module_& m) {
  m.attr("DEFAULT_INPUT") = name_of(AskOptions().inputs.front());
  m.def("ask_questions", [](const Path& questions, const LanguageModel& model, const Path& run,
                            const std::vector<std::string>& inputs, bool rotate, int max_images,
                            py::handle progress) {
    AskOptions options{{}, rotate, max_images};
    for (const std::string& name : inputs) options.inputs.push_back(input_named(name));
    without_gil([&] { ask_questions(questions, model, run, options, to_progress(progress)); });
  });
  // As JSON, which is also what is stored, and the cause of a failure.
  m.def("score_run", [](const Path& run, const std::optional<Path>& questions,
                        py::handle progress) {
    const Scores scores =
        without_gil([&] { return score_run(run, questions.value_or(""), to_progress(progress)); });
    return py::make_tuple(to_json(scores), scores.failure);
  });
  m.def("compare_runs", [](const Path& first, const Path& second,
                           const std::optional<Path>& questions, py::handle progress) {
    py::dict differences;
    for (const auto& [input, count, gain] : without_gil([&] {
           return compare_runs(first, second, questions.value_or(""), to_progress(progress));
         })) {
      differences[py::str(name_of(input))] = py::make_tuple(count, gain.value, gain.low, gain.high);
    }
    return differences;
  });
}

}  // namespace firesight::python
