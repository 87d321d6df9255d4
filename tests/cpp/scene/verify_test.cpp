#include "firesight/scene/verify.hpp"

#include "firesight/base/error.hpp"
#include "scene/scripted.hpp"
#include "scratch.hpp"

namespace firesight::scene::test {

TEST_CASE("three votes flag questions, and only a person's decision changes an answer") {
  const Scratch folder;
  const auto file = write_set(folder.path / "q.jsonl",
                              {about("0", "[AAA]"), about("1", "[AAB]"), about("2", "[ABB]"),
                               about("3", "[ABC]"), about("4", "[AA!]")});
  const auto votes = folder.path / "votes", out = folder.path / "checked.jsonl";
  const std::array verifiers{voter(0), voter(1), voter(2)};

  const Verification v = verify(file, verifiers, votes);
  for (const int64_t count : {v.agreed, v.disputed, v.outvoted, v.split, v.unanswered})
    CHECK(count == 1);
  CHECK(v.agreement == std::array{1.0, 0.6, 0.25});
  CHECK(read_set(votes / "agreed.jsonl").size() == 1);
  CHECK(text_of(v.sheet) == doctest::Contains(R"("#2",,outvoted,A,"A B B",)"));
  CHECK(apply_decisions(votes, out).undecided == 4);

  std::string sheet = read_file(v.sheet, 1 << 20);
  for (const auto& [id, word] : {std::pair{"#1\",", "keep"}, {"#2\",", "B"}, {"#3\",", "Drop"}})
    sheet.insert(sheet.find(id) + 4, word);
  std::ofstream(v.sheet) << sheet;
  const Review r = apply_decisions(votes, out);
  for (const int64_t count : {r.agreed, r.kept, r.relabelled, r.dropped, r.undecided})
    CHECK(count == 1);
  std::vector<int> answers;
  for (const Question& question : read_set(out)) answers.push_back(question.answer);
  CHECK(answers == std::vector{0, 0, 1});

  CHECK(verify(file, verifiers, votes).sheet == votes / "flagged-2.csv");
  CHECK(read_file(v.sheet, 1 << 20) == sheet);
  std::ofstream(folder.path / "own.csv") << "id,decision\n#1,maybe\n";
  CHECK_THROWS_WITH_AS(apply_decisions(votes, out, {folder.path / "own.csv"}),
                       doctest::Contains("keep, drop or a letter from A to C"), Error);
}

}  // namespace firesight::scene::test
