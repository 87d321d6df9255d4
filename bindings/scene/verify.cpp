#include "firesight/scene/verify.hpp"

#include "scene/parts.hpp"

namespace firesight::python {

using namespace scene;

template <>
inline constexpr auto kRecord<Verification> =
    Record("firesight._scene.Verification", Shape::kTuple,
           "Each question is in one of the first five counts: `disputed` if two of three chose its "
           "answer, and `outvoted` if two or three chose one other option. `agreement` is each "
           "verifier's with the answers.",
           FIELD(agreed), FIELD(disputed), FIELD(outvoted), FIELD(split), FIELD(unanswered),
           FIELD(agreement), FIELD(sheet));

template <>
inline constexpr auto kRecord<Review> =
    Record("firesight._scene.Review", Shape::kTuple, "What became of the questions.", FIELD(agreed),
           FIELD(kept), FIELD(relabelled), FIELD(dropped), FIELD(undecided));

void bind_verify(py::module_& m) {
  bind_record<Verification>(m);
  bind_record<Review>(m);
  m.attr("VERIFIERS") = kVerifiers;
  m.def(
      "verify",
      [](const Path& questions, const std::array<LanguageModel, kVerifiers>& verifiers,
         const Path& folder, const OnProgress& progress) {
        return to_python(without_gil(
            [&] { return verify(questions, verifiers, folder, to_progress(progress)); }));
      },
      "questions"_a, "verifiers"_a, "folder"_a, "progress"_a);
  m.def(
      "apply_decisions",
      [](const Path& folder, const Path& out, const std::vector<Path>& sheets) {
        return to_python(without_gil([&] { return apply_decisions(folder, out, sheets); }));
      },
      "folder"_a, "out"_a, "sheets"_a);
}

}  // namespace firesight::python
