#include "firesight/report.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "metrics/outcomes.hpp"
#include "metrics/scored_part.hpp"

namespace firesight {
namespace {

constexpr size_t kMaxReportClasses = 2000;  // the confusion grows with their square
constexpr size_t kWorst = 24;
constexpr size_t kLeastScenes = 2;
const double kUndefined = std::nan("");

void check(const ReportOptions& options) {
  check_range("threshold", options.threshold, 0, 1);
  check_range("rounds", options.rounds, 0, 1e6);
  check_range("confidence", options.confidence, 0.5, 0.9999);
}

size_t count_scenes(const std::vector<uint32_t>& scenes) {
  return scenes.empty() ? 0 : std::ranges::max(scenes) + size_t{1};
}

/// With linear interpolation, as NumPy's.
double percentile(const std::vector<double>& sorted, double share) {
  if (sorted.empty()) return kUndefined;
  const double at = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(at);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   at - static_cast<double>(below));
}

/// Each round draws as many scenes as there are, with replacement. One in which a figure is
/// undefined does not count for that figure.
template <class Measure>
Estimates bootstrap(size_t scenes, const ReportOptions& options, const Measure& measure) {
  std::vector<Figures> rounds(scenes >= kLeastScenes ? options.rounds : 0);
  share_jobs(std::ssize(rounds), threads_or_all(options.threads), [&] {
    return [&](int64_t round) {
      std::vector<int> weights(scenes);
      Random random(options.seed, round);
      for (size_t i = 0; i < scenes; ++i) ++weights[random.below(scenes)];
      rounds[round] = measure(weights);
    };
  });
  const Figures whole = measure(std::vector<int>(scenes, 1));
  Estimates metrics;
  for (size_t i = 0; i < whole.size(); ++i) {
    std::vector<double> values;
    for (const Figures& round : rounds) {
      if (!std::isnan(round[i])) values.push_back(round[i]);
    }
    std::ranges::sort(values);
    const double tail = (1 - options.confidence) / 2;
    metrics.emplace_back(
        kResampled[i], Estimate{whole[i], percentile(values, tail), percentile(values, 1 - tail)});
  }
  return metrics;
}

Estimates by_size(const Evaluation& coco) {
  Estimates metrics;
  const auto add = [&](const std::string& name, double value) {
    metrics.emplace_back(name, Estimate{value < 0 ? kUndefined : value, kUndefined, kUndefined});
  };
  constexpr std::array kSuffixes{"", "_small", "_medium", "_large"};
  for (int size = 1; size < kSizeClasses; ++size)
    add(std::string("AP50") + kSuffixes[size], coco.average_precision(0.5, size));
  for (int size = 0; size < kSizeClasses; ++size)
    add(std::string("AR50") + kSuffixes[size], coco.average_recall(0.5, size));
  return metrics;
}

/// Pairs one image's alarms with its true boxes whatever their classes, the best alarm first.
void add_mistakes(const Dataset& truth, int64_t image, const std::vector<const Prediction*>& found,
                  const ReportOptions& options, Report& result) {
  const std::vector<Annotation>& boxes = truth.images[image].annotations;
  const size_t none = truth.class_names.size();
  std::vector<bool> taken(boxes.size());
  for (const Prediction* alarm : found) {
    if (alarm->score < options.threshold) break;
    std::optional<size_t> match;
    double best = options.iou;
    bool in_crowd = false;
    for (size_t i = 0; i < boxes.size(); ++i) {
      const double value = overlap(alarm->box, boxes[i].box, boxes[i].crowd);
      in_crowd |= boxes[i].crowd && value >= options.iou;
      if (is_scored(truth, boxes[i]) && !taken[i] && value >= best)
        std::tie(best, match) = std::pair{value, i};
    }
    if (match) taken[*match] = true;
    if (match || !in_crowd) ++result.confusion[match ? boxes[*match].label : none][alarm->label];
    if (!match && !in_crowd)
      result.false_alarms.push_back({image, alarm->label, alarm->box, alarm->score});
  }
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (taken[i] || !is_scored(truth, boxes[i])) continue;
    ++result.confusion[boxes[i].label][none];
    result.misses.push_back({image, boxes[i].label, boxes[i].box,
                             std::max(0.0, best_overlapping(boxes[i].box, found))});
  }
}

/// One an image, so that a gallery does not repeat itself.
template <class Badness>
void keep_worst(std::vector<Mistake>& mistakes, const Badness& badness) {
  std::ranges::stable_sort(mistakes, std::greater{}, badness);
  std::set<int64_t> shown;
  std::vector<Mistake> worst;
  for (const Mistake& mistake : mistakes) {
    if (worst.size() < kWorst && shown.insert(mistake.image).second) worst.push_back(mistake);
  }
  mistakes = worst;
}

}  // namespace

Report report(const Dataset& whole, const std::vector<Prediction>& all_predictions,
              const ReportOptions& options) {
  check(options);
  const ScoredPart scored(whole, all_predictions);
  const Dataset& truth = scored.truth();
  const std::vector<Prediction>& predictions = scored.predictions();
  if (truth.class_names.size() > kMaxReportClasses) {
    fail("{}: a report takes at most {} classes", truth.source.string(), kMaxReportClasses);
  }
  Report result;
  result.coco = evaluate(truth, predictions, {.threads = options.threads});
  result.options = options;
  result.class_names = truth.class_names;
  result.notes = result.coco.notes;
  result.notes.insert(truth.notes.begin(), truth.notes.end());
  const std::vector<uint32_t> scenes = scene_numbers(truth);
  const Outcomes outcomes(truth, predictions, scenes, options.iou);
  result.scenes = static_cast<int64_t>(count_scenes(scenes));
  result.positive_images = outcomes.count_frames(/*positive=*/true);
  result.negative_images = outcomes.count_frames(/*positive=*/false);
  result.metrics = bootstrap(count_scenes(scenes), options, [&](std::span<const int> weights) {
    return outcomes.figures(weights, options.threshold);
  });
  const Estimates sized = by_size(result.coco);
  result.metrics.insert(result.metrics.begin() + 3, sized.begin(), sized.end());
  for (int percent = 1; percent < 100; ++percent)
    result.sweep.push_back(outcomes.at(percent / 100.0));

  result.confusion.assign(truth.class_names.size() + 1,
                          std::vector<int64_t>(truth.class_names.size() + 1));
  const auto lists = by_image(truth, predictions);
  for (int64_t image = 0; image < truth.num_images(); ++image)
    add_mistakes(truth, image, lists[image], options, result);
  keep_worst(result.misses, [](const Mistake& miss) {
    return std::pair{-miss.score, miss.box.width * miss.box.height};
  });
  keep_worst(result.false_alarms, &Mistake::score);
  for (auto* mistakes : {&result.misses, &result.false_alarms}) {
    for (Mistake& mistake : *mistakes) mistake.image = scored.in_whole(mistake.image);
  }
  return result;
}

Estimates compare(const Dataset& truth, const std::vector<Prediction>& first,
                  const std::vector<Prediction>& second, const ReportOptions& options,
                  std::optional<double> second_threshold) {
  check(options);
  check_range("threshold", second_threshold.value_or(0), 0, 1);
  const ScoredPart one(truth, first);
  const ScoredPart other(truth, second);
  const std::vector<uint32_t> scenes = scene_numbers(one.truth());
  const Outcomes a(one.truth(), one.predictions(), scenes, options.iou);
  const Outcomes b(other.truth(), other.predictions(), scenes, options.iou);
  return bootstrap(count_scenes(scenes), options, [&](std::span<const int> weights) {
    Figures difference = b.figures(weights, second_threshold.value_or(options.threshold));
    std::ranges::transform(difference, a.figures(weights, options.threshold), difference.begin(),
                           std::minus{});
    return difference;
  });
}

}  // namespace firesight
