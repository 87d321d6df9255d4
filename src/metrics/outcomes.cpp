#include "metrics/outcomes.hpp"

#include <bit>
#include <numeric>

namespace firesight {
namespace {

constexpr int kCocoIous = 10;
constexpr int kLooseBit = kCocoIous;
constexpr int kOwnBit = kCocoIous + 1;
constexpr double kNever = -std::numeric_limits<double>::infinity();

}  // namespace

std::vector<uint32_t> scene_numbers(const Dataset& truth) {
  std::map<std::string, uint32_t> numbers;
  std::vector<uint32_t> scenes;
  for (const LabelledImage& image : truth.images) {
    std::string name = image.scene.empty() ? video_of(image.file_name) : image.scene;
    if (name.empty()) name = '\n' + std::to_string(scenes.size());
    scenes.push_back(numbers.emplace(name, numbers.size()).first->second);
  }
  return scenes;
}

std::vector<std::vector<const Prediction*>> by_image(const Dataset& truth,
                                                     const std::vector<Prediction>& predictions) {
  std::vector<bool> hidden;
  std::ranges::transform(truth.class_names, std::back_inserter(hidden), is_placeholder);
  std::vector<std::vector<const Prediction*>> lists(truth.images.size());
  for (const Prediction& found : predictions) {
    if (!hidden.at(found.label)) lists.at(found.image).push_back(&found);
  }
  for (auto& list : lists) std::ranges::stable_sort(list, std::greater{}, &Prediction::score);
  return lists;
}

bool is_scored(const Dataset& truth, const Annotation& box) {
  return !box.crowd && !is_placeholder(truth.class_names[box.label]);
}

double best_overlapping(const CocoBox& box, const std::vector<const Prediction*>& found) {
  const auto best = std::ranges::find_if(
      found, [&](const Prediction* each) { return overlap(each->box, box, false) > 0; });
  return best != found.end() ? (*best)->score : kNever;
}

Outcomes::Outcomes(const Dataset& truth, const std::vector<Prediction>& predictions,
                   const std::vector<uint32_t>& scenes, double box_iou) {
  const MatchInput input(truth, predictions);
  std::vector<double> ious = checked_ious({});
  ious.insert(ious.end(), {kLooseIou, box_iou});
  Matcher matcher(input, checked_ious(ious), EvaluateOptions{}.max_detections.back());
  for (size_t label = 0; label < input.truths.size(); ++label) {
    if (is_placeholder(truth.class_names[label])) continue;
    Class& own = classes_.emplace_back();
    for (const MatchInput::Truth& box : input.truths[label]) {
      if ((box.sizes & 1) != 0) own.truths.push_back(scenes[input.image_at[box.image]]);
    }
    matcher.walk(label, [&](const MatchInput::Guess& guess, int, const Claims* claims) {
      const Claims took = claims != nullptr ? *claims : Claims{};
      const uint64_t ignored =
          ((guess.sizes & 1) != 0 ? took.taken[0] : ~uint64_t{0}) & ~took.hit[0];
      own.guesses.push_back({guess.score, scenes[input.image_at[guess.image]],
                             static_cast<uint16_t>(took.hit[0]), static_cast<uint16_t>(ignored)});
    });
  }

  const auto lists = by_image(truth, predictions);
  for (size_t i = 0; i < lists.size(); ++i) {
    Frame frame{-kNever, scenes[i], false};
    bool crowded = false;
    for (const Annotation& box : truth.images[i].annotations) {
      crowded |= box.crowd;
      if (is_scored(truth, box))
        frame = {std::min(frame.score, best_overlapping(box.box, lists[i])), scenes[i], true};
    }
    if (!frame.positive) frame.score = lists[i].empty() ? kNever : lists[i].front()->score;
    if (frame.positive || !crowded) frames_.push_back(frame);
  }
}

int64_t Outcomes::count_frames(bool positive) const {
  return std::ranges::count(frames_, positive, &Frame::positive);
}

OperatingPoint Outcomes::by_frames(std::span<const int> weights, double threshold) const {
  std::array<std::array<double, 2>, 2> counts{};  // by positive, and by reaching the threshold
  for (const Frame& frame : frames_)
    counts[frame.positive ? 1 : 0][frame.score >= threshold ? 1 : 0] +=
        weights.empty() ? 1 : weights[frame.scene];
  const auto [quiet, alarms] = counts[0];
  const auto [misses, hits] = counts[1];
  const double accuracy = hits / (hits + misses);
  const double rate = alarms / (alarms + quiet);
  return {threshold,
          0,
          0,
          accuracy,
          rate,
          2 * hits / (2 * hits + misses + alarms),
          2 * accuracy / (1 + accuracy + rate)};
}

OperatingPoint Outcomes::at(double threshold) const {
  double hits = 0;
  double kept = 0;
  double truths = 0;
  for (const Class& own : classes_) {
    truths += static_cast<double>(own.truths.size());
    for (const Guess& guess : own.guesses) {
      if (guess.score < threshold) break;
      hits += guess.hit >> kOwnBit & 1;
      kept += 1 - (guess.ignored >> kOwnBit & 1);
    }
  }
  OperatingPoint point = by_frames({}, threshold);
  point.precision = hits / kept;
  point.recall = hits / truths;
  return point;
}

Figures Outcomes::figures(std::span<const int> weights, double threshold) const {
  struct Curve {
    int64_t hits = 0, ignored = 0;
    std::vector<std::pair<double, double>> steps;  // hits and predictions so far
  };
  std::array<Curve, kLooseBit + 1> curves;
  std::array<double, kLooseBit + 1> sums{};
  double scored = 0;
  for (const Class& own : classes_) {
    const double truths =
        std::accumulate(own.truths.begin(), own.truths.end(), 0.0,
                        [&](double sum, uint32_t scene) { return sum + weights[scene]; });
    if (truths == 0) continue;
    int64_t seen = 0;
    for (const Guess& guess : own.guesses) {
      const int weight = weights[guess.scene];
      seen += weight;
      for (unsigned bits = (guess.hit | guess.ignored) & ((1U << kOwnBit) - 1);
           bits != 0 && weight > 0; bits &= bits - 1) {
        Curve& curve = curves[std::countr_zero(bits)];
        const bool hit = (guess.hit >> std::countr_zero(bits) & 1) != 0;
        (hit ? curve.hits : curve.ignored) += weight;
        if (hit) curve.steps.emplace_back(curve.hits, seen - curve.ignored);
      }
    }
    for (size_t t = 0; t < curves.size(); ++t) {
      auto& steps = curves[t].steps;
      interpolate(
          steps.size(), truths, [&](size_t i) { return steps[i].first / steps[i].second; },
          [&](size_t i) { return steps[i].first; },
          [&](int, double value) { sums[t] += value / kRecallPoints; });
      steps.clear();
      curves[t].hits = curves[t].ignored = 0;
    }
    ++scored;
  }
  const OperatingPoint point = by_frames(weights, threshold);
  return {std::accumulate(sums.begin(), sums.begin() + kCocoIous, 0.0) / kCocoIous / scored,
          sums[0] / scored,
          sums[kLooseBit] / scored,
          point.frame_accuracy,
          point.false_positive_rate,
          point.f1,
          point.f1_paper};
}

}  // namespace firesight
