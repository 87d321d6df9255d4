#include "firesight/scene/evaluate.hpp"
#include "firesight/scene/taxonomy.hpp"
#include "scene/answers.hpp"
#include "scene/clustered.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

using State = Answer::State;

constexpr size_t kMaxAssociated = 64;
constexpr uint32_t kImagesPerReport = 256;

class Counter {
 public:
  void add(const Answer& answer) {
    ++states_.at(static_cast<size_t>(answer.state));
    if (!answer.replied()) return;
    accuracy_.add(answer.correct() ? 1 : 0);
    published_ += answer.right_as_published ? 1 : 0;
  }
  double end_image() { return accuracy_.close(); }

  [[nodiscard]] Tally tally() const {
    const auto [unasked, failed, truncated, invalid, wrong, correct] = states_;
    return {correct,
            wrong,
            invalid,
            truncated,
            failed,
            unasked,
            accuracy_.clusters(),
            accuracy_.share(),
            published_ / static_cast<double>(accuracy_.count())};
  }

 private:
  std::array<int64_t, 6> states_{};
  ClusteredMean accuracy_;
  double published_ = 0;
};

/// A counter for each name of one kind. Case does not count, and the first spelling is shown.
class Breakdown {
 public:
  void add(const std::string& spelling, const Answer& answer) {
    if (spelling.empty()) return;
    const std::string& name = names_.try_emplace(lower(spelling), spelling).first->second;
    Counter& counter = counters_[name];
    counter.add(answer);
    open_[name] = &counter;
  }

  /// Gives the image's accuracy under each name that it has replies for.
  std::map<std::string, double> end_image() {
    std::map<std::string, double> accuracies;
    for (const auto& [name, counter] : std::exchange(open_, {})) {
      if (const double value = counter->end_image(); !std::isnan(value)) accuracies[name] = value;
    }
    return accuracies;
  }

  /// In the order of `rank`, and then by name.
  [[nodiscard]] Tallies tallies(const std::function<int64_t(const std::string&)>& rank) const {
    std::multimap<int64_t, Tallies::value_type> ranked;
    for (const auto& [name, counter] : counters_)
      ranked.emplace(rank(name), std::pair(name, counter.tally()));
    Tallies tallies;
    for (auto& [place, tally] : ranked) tallies.push_back(std::move(tally));
    return tallies;
  }

 private:
  std::map<std::string, std::string> names_;
  std::map<std::string, Counter> counters_;
  std::map<std::string, Counter*> open_;
};

class RotationCounter {
 public:
  void add(const std::vector<Answer>& turns, size_t options) {
    if (turns.size() < 2 || !std::ranges::all_of(turns, &Answer::replied)) return;
    const auto right = std::ranges::count_if(turns, &Answer::correct);
    mean_.add(static_cast<double>(right) / static_cast<double>(turns.size()));
    always_.add(right == std::ssize(turns) ? 1 : 0);
    const auto same = std::ranges::count(turns, turns[0].option, &Answer::option);
    consistent_.add(turns[0].option >= 0 && same == std::ssize(turns) ? 1 : 0);
    letters_.resize(std::max(letters_.size(), options));
    for (const Answer& turn : turns) {
      if (turn.letter < 0) continue;
      ++letters_[static_cast<uint8_t>(turn.letter)];
      ++chosen_;
    }
  }
  void end_image() {
    for (ClusteredMean* each : {&mean_, &always_, &consistent_}) each->close();
  }

  [[nodiscard]] std::optional<Rotations> result() const {
    if (mean_.count() == 0) return std::nullopt;
    Rotations result{mean_.count(), mean_.share(), always_.share(), consistent_.share(), letters_};
    for (double& letter : result.letters) letter /= chosen_;
    return result;
  }

 private:
  ClusteredMean mean_, always_, consistent_;
  std::vector<double> letters_;
  double chosen_ = 0;
};

template <class Entry>
int64_t place_in(std::span<const Entry> known, const Entry* found) {
  return found != nullptr ? found - known.data() : std::ssize(known);
}

class Scorer {
 public:
  explicit Scorer(Input input) : input_(input) {}

  void add(const Question& question, uint32_t number, int rotations, const Answers& answers) {
    std::vector<Answer> turns(rotations);
    for (int turn = 0; turn < rotations; ++turn) turns[turn] = answers.at(number, input_, turn);
    overall_.add(turns[0]);
    scenarios_.add(question.scenario, turns[0]);
    groups_.add(group_of(question), turns[0]);
    dimensions_.add(question.dimension, turns[0]);
    rotations_.add(turns, question.options.size());
  }

  void end_image() {
    overall_.end_image();
    scenarios_.end_image();
    groups_.end_image();
    rotations_.end_image();
    const std::map<std::string, double> accuracies = dimensions_.end_image();
    for (const auto& [name, accuracy] : accuracies) {
      if (correlations_.size() <= kMaxAssociated) correlations_[name];
    }
    if (correlations_.size() > kMaxAssociated) return;
    for (const auto& [first, x] : accuracies) {
      auto& row = correlations_[first];
      for (const auto& [second, y] : accuracies) row[second].add(x, y);
    }
  }

  InputScores result() {
    InputScores scores{
        input_,
        overall_.tally(),
        scenarios_.tallies([](auto& name) { return place_in(scenarios(), find_scenario(name)); }),
        groups_.tallies([](const std::string& name) {
          return std::ranges::find(scenarios(), name, &Scenario::group) - scenarios().begin();
        }),
        dimensions_.tallies(
            [](auto& name) { return place_in(dimensions(), find_dimension(name)); }),
        {},
        rotations_.result()};
    if (scores.dimensions.size() > kMaxAssociated) return scores;
    for (const auto& first : scores.dimensions) {
      std::vector<double>& row = scores.associations.emplace_back();
      for (const auto& second : scores.dimensions)
        row.push_back(correlations_[first.first][second.first].value());
    }
    return scores;
  }

 private:
  const std::string& group_of(const Question& question) {
    if (!question.group.empty() || question.scenario.empty()) return question.group;
    std::string& group = groups_by_scenario_[question.scenario];
    if (group.empty()) {
      const Scenario* known = find_scenario(question.scenario);
      group = known != nullptr ? known->group : "Other";
    }
    return group;
  }

  Input input_;
  Counter overall_;
  Breakdown scenarios_, groups_, dimensions_;
  RotationCounter rotations_;
  std::map<std::string, std::map<std::string, Correlation>> correlations_;
  std::map<std::string, std::string> groups_by_scenario_;
};

fs::path questions_of(const fs::path& run, const fs::path& given) {
  if (!given.empty()) return given;
  const std::string name = read_log(run, {}).questions;
  if (name.empty()) fail("{}: it holds generated questions, not answers", run.string());
  std::error_code error;
  const fs::path path =
      fs::canonical((run / name).parent_path(), error) / fs::path(name).filename();
  if (error || !fs::exists(path, error))
    fail("{}: its questions are no longer at {}; name their file", run.string(), name);
  return path;
}

}  // namespace

Scores score_run(const fs::path& run, const fs::path& questions, const ProgressCallback& progress) {
  const QuestionFile file(questions_of(run, questions), progress);
  Answers answers(file, progress);
  const RunHeader header = answers.read(run);
  std::vector<Scorer> scorers;
  for (const Input input : answers.inputs()) scorers.emplace_back(input);
  if (scorers.empty())
    fail("{}: it holds no reply to the questions of {}", run.string(), file.path().string());

  for (uint32_t image = 0; image < file.images(); ++image) {
    if (progress && image % kImagesPerReport == 0) progress({"count", image, file.images(), {}});
    for (const uint32_t number : file.about(image)) {
      const Question question = file[number];
      for (Scorer& scorer : scorers) scorer.add(question, number, file.rotations(number), answers);
    }
    for (Scorer& scorer : scorers) scorer.end_image();
  }
  Scores scores{header.model,
                header.settings,
                {answers.served_by().begin(), answers.served_by().end()},
                file.path(),
                {},
                answers.failures(),
                {}};
  if (scores.failed_requests > 0) scores.failure = answers.failure();
  for (Scorer& scorer : scorers) scores.inputs.push_back(scorer.result());
  return scores;
}

std::vector<Difference> compare_runs(const fs::path& first, const fs::path& second,
                                     const fs::path& questions, const ProgressCallback& progress) {
  const QuestionFile file(questions_of(first, questions), progress);
  Answers a(file, progress), b(file, progress);
  a.read(first);
  b.read(second);
  std::vector<Difference> differences;
  for (const Input input : a.inputs()) {
    ClusteredMean gain;
    for (uint32_t image = 0; image < file.images(); ++image) {
      for (const uint32_t number : file.about(image)) {
        const Answer x = a.at(number, input), y = b.at(number, input);
        if (x.replied() && y.replied()) gain.add((y.correct() ? 1 : 0) - (x.correct() ? 1 : 0));
      }
      gain.close();
    }
    if (gain.count() > 0) differences.push_back({input, gain.count(), gain.difference()});
  }
  return differences;
}

}  // namespace firesight::scene
