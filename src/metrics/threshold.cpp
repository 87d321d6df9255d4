// Choosing a score threshold on validation sets.
#include "base/fail.hpp"
#include "metrics/matcher.hpp"
#include "metrics/scored_part.hpp"

namespace firesight {
namespace {

/// The highest score that must stay under the threshold for few enough false alarms.
double false_alarm_floor(const Dataset& truth, const std::vector<Prediction>& predictions,
                         double max_rate) {
  std::vector<double> top(truth.images.size());
  for (const Prediction& found : predictions) {
    top[found.image] = std::max(top[found.image], found.score);
  }
  std::vector<double> alarms;
  for (size_t i = 0; i < top.size(); ++i) {
    if (truth.images[i].annotations.empty()) alarms.push_back(top[i]);
  }
  std::ranges::sort(alarms, std::greater{});
  const auto allowed = static_cast<size_t>(max_rate * static_cast<double>(alarms.size()));
  return allowed < alarms.size() ? alarms[allowed] : 0;
}

}  // namespace

float choose_threshold(const std::vector<PredictedSet>& sets, double iou,
                       double max_false_alarm_rate) {
  check_range("max_false_alarm_rate", max_false_alarm_rate, 0, 1);
  const int limit = EvaluateOptions{}.max_detections.back();
  std::vector<std::pair<double, bool>> scored;  // score, and whether it found a box
  double truths = 0;
  double floor = 0;
  for (const PredictedSet& set : sets) {
    const ScoredPart part(*set.truth, set.predictions);
    const MatchInput input(part.truth(), part.predictions());
    Matcher matcher(input, checked_ious({iou}), limit);
    for (size_t label = 0; label < input.truths.size(); ++label) {
      truths += static_cast<double>(input.count_truths(label).front());
      matcher.walk(label, [&](const MatchInput::Guess& guess, int, const Claims* claims) {
        const bool hit = claims != nullptr && claims->hit[0] != 0;
        if (hit || claims == nullptr || claims->taken[0] == 0)
          scored.emplace_back(guess.score, hit);
      });
    }
    floor =
        std::max(floor, false_alarm_floor(part.truth(), part.predictions(), max_false_alarm_rate));
  }
  std::ranges::sort(scored, std::greater{});

  double threshold = std::clamp(floor + 1e-3, 0.5, 1.0);
  double best = 0;
  double hits = 0;
  for (size_t kept = 1; kept <= scored.size() && scored[kept - 1].first > floor; ++kept) {
    const auto [score, hit] = scored[kept - 1];
    hits += hit ? 1 : 0;
    const double next = kept < scored.size() ? scored[kept].first : 0;
    const double f1 = 2 * hits / (static_cast<double>(kept) + truths);
    if (next < score && f1 > best) {
      best = f1;
      threshold = (score + next) / 2;
    }
  }
  return static_cast<float>(threshold);
}

}  // namespace firesight
