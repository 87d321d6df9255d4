#include "firesight/scene/evaluate.hpp"

#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

/// An Estimate that prints as a percentage.
struct Share : Estimate {};

template <>
inline constexpr auto kRecord<Share> =
    Record("firesight._scene.Estimate", Shape::kTuple,
           "A share and its 95% interval by image. NaN where there is too little to tell.",
           FIELD(value), FIELD(low), FIELD(high));

template <>
inline constexpr auto kRecord<Tally> =
    Record("firesight._scene.Tally", Shape::kTuple,
           "`accuracy` is of the replies: failed and unasked questions do not count. `published` "
           "is the accuracy under the published parser's rules.",
           FIELD_AS(accuracy, Share{self.accuracy}), FIELD(published), FIELD(correct), FIELD(wrong),
           FIELD(invalid), FIELD(truncated), FIELD(failed), FIELD(unasked), FIELD(images));

template <>
inline constexpr auto kRecord<Rotations> =
    Record("firesight._scene.Rotations", Shape::kTuple,
           "`always` is right in every rotation, and `consistent` chose the same option in each. "
           "`letters` is how often A, B, ... was chosen.",
           FIELD(questions), FIELD_AS(mean, Share{self.mean}), FIELD_AS(always, Share{self.always}),
           FIELD_AS(consistent, Share{self.consistent}), FIELD(letters));

template <>
inline constexpr auto kRecord<InputScores> =
    Record("firesight._scene.InputScores", Shape::kTuple,
           "`associations` is Pearson's r between `dimensions`, across images.", FIELD(overall),
           FIELD_AS(scenarios, dict_of(self.scenarios)), FIELD_AS(groups, dict_of(self.groups)),
           FIELD_AS(dimensions, dict_of(self.dimensions)), FIELD(associations), FIELD(rotations));

template <>
inline constexpr auto kRecord<Difference> =
    Record("firesight._scene.Difference", Shape::kTuple,
           "One run's accuracy less another's, on the questions that they share.", FIELD(questions),
           FIELD_AS(accuracy, Share{self.accuracy}));

template <class Items>
auto by_input(const Items& items) {
  return dict_of(items,
                 [](auto& each) { return std::pair(std::string(name_of(each.input)), each); });
}

template <>
inline constexpr auto kRecord<Scores> =
    Record("firesight._scene.Scores", Shape::kValue,
           "`served_by` has the names that the server gave with its replies, and `failure` the "
           "cause of one failed request.",
           FIELD(questions), FIELD(model), FIELD(settings), FIELD(served_by),
           FIELD_AS(inputs, by_input(self.inputs)), FIELD(failed_requests), FIELD(failure),
           FIELD_AS(json, to_json(self)));

void bind_evaluate(py::module_& m) {
  bind_record<Share>(m);
  bind_record<Tally>(m);
  bind_record<Rotations>(m);
  bind_record<InputScores>(m);
  bind_record<Difference>(m);
  bind_record<Scores>(m);
  m.attr("DEFAULT_INPUT") = name_of(AskOptions().inputs.front());
  m.def(
      "ask_questions",
      [](const Path& questions, const LanguageModel& model, const Path& run,
         const std::vector<std::string>& inputs, bool rotate, int max_images,
         const OnProgress& progress) {
        AskOptions options{{}, rotate, max_images};
        for (const std::string& name : inputs) options.inputs.push_back(input_named(name));
        without_gil([&] { ask_questions(questions, model, run, options, to_progress(progress)); });
      },
      "questions"_a, "model"_a, "run"_a, "inputs"_a, "rotate"_a, "max_images"_a, "progress"_a);
  m.def(
      "score_run",
      [](const Path& run, const std::optional<Path>& questions, const OnProgress& progress) {
        return to_python(without_gil(
            [&] { return score_run(run, questions.value_or(""), to_progress(progress)); }));
      },
      "run"_a, "questions"_a, "progress"_a);
  m.def(
      "compare_runs",
      [](const Path& first, const Path& second, const std::optional<Path>& questions,
         const OnProgress& progress) {
        return by_input(without_gil([&] {
          return compare_runs(first, second, questions.value_or(""), to_progress(progress));
        }));
      },
      "first"_a, "second"_a, "questions"_a, "progress"_a);
}

}  // namespace firesight::python
