#include "firesight/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "core/fail.hpp"

namespace firesight {
namespace {

constexpr size_t kLimits = 3;

struct SizeRange {
  double low, high;
  [[nodiscard]] bool holds(double area) const { return area >= low && area <= high; }
};
constexpr std::array<SizeRange, kSizeClasses> kSizes{
    {{0, 1e10}, {0, 32 * 32}, {32 * 32, 96 * 96}, {96 * 96, 1e10}}};

enum class Outcome : uint8_t { kFalse, kTrue, kIgnored };

/// One class's predictions, matched to the truth at every size class and IoU threshold.
struct Matches {
  struct Entry {
    const Prediction* prediction;
    int rank;        ///< Among the predictions of its image and class.
    size_t outcome;  ///< Where its size x IoU outcomes start.
  };
  std::vector<Entry> entries;  ///< Highest score first; ties by image id, then file order.
  std::vector<Outcome> outcomes;
  std::array<int64_t, kSizeClasses> truths{};
};

bool counts(const Annotation& truth, const SizeRange& size) {
  return !truth.crowd && size.holds(truth.area);
}

double overlap(const CocoBox& found, const Annotation& truth) {
  const CocoBox& box = truth.box;
  const double width =
      std::min(found.x + found.width, box.x + box.width) - std::max(found.x, box.x);
  const double height =
      std::min(found.y + found.height, box.y + box.height) - std::max(found.y, box.y);
  if (width <= 0 || height <= 0) return 0;
  const double shared = width * height;
  const double area = found.width * found.height;
  return shared / (truth.crowd ? area : area + box.width * box.height - shared);
}

/// Gives a prediction the free truth that it overlaps most, one that counts before one that does
/// not. At equal overlap the later truth wins. A crowd takes any number of predictions.
Outcome claim(const CocoBox& found, std::span<const Annotation* const> truths,
              std::span<const double> overlaps, const SizeRange& size, double iou,
              std::span<uint8_t> taken) {
  for (const bool counted : {true, false}) {
    double best = std::min(iou, 1 - 1e-10);
    uint8_t* match = nullptr;
    for (size_t g = 0; g < truths.size(); ++g) {
      if (overlaps[g] < best || counts(*truths[g], size) != counted) continue;
      if (taken[g] != 0 && !truths[g]->crowd) continue;
      best = overlaps[g];
      match = &taken[g];
    }
    if (match != nullptr) {
      *match = 1;
      return counted ? Outcome::kTrue : Outcome::kIgnored;
    }
  }
  return size.holds(found.width * found.height) ? Outcome::kFalse : Outcome::kIgnored;
}

/// Matches one image's predictions of one class, given best first.
void match_image(const LabelledImage& image, std::span<const Prediction* const> found,
                 const std::vector<double>& ious, Matches& matches) {
  std::vector<const Annotation*> truths;
  for (const Annotation& truth : image.annotations) {
    if (truth.label == found.front()->label) truths.push_back(&truth);
  }
  std::vector<uint8_t> taken(kSizeClasses * ious.size() * truths.size());
  std::vector<double> overlaps(truths.size());
  int rank = 0;
  for (const Prediction* prediction : found) {
    matches.entries.push_back({prediction, rank++, matches.outcomes.size()});
    std::ranges::transform(truths, overlaps.begin(),
                           [&](const auto* truth) { return overlap(prediction->box, *truth); });
    std::span<uint8_t> flags = taken;
    for (const SizeRange& size : kSizes) {
      for (const double iou : ious) {
        matches.outcomes.push_back(claim(prediction->box, truths, overlaps, size, iou, flags));
        flags = flags.subspan(truths.size());
      }
    }
  }
}

void check(const Dataset& truth, const Prediction& found, size_t index) {
  if (found.image < 0 || found.image >= truth.num_images() || found.label < 0 ||
      found.label >= std::ssize(truth.class_names)) {
    fail("prediction {} names an image or class that the truth lacks", index);
  }
  const CocoBox& box = found.box;
  if (!std::isfinite(box.x + box.y + box.width + box.height + found.score)) {
    fail("prediction {} has a box or score that is not finite", index);
  }
}

std::vector<Matches> match(const Dataset& truth, const std::vector<Prediction>& predictions,
                           const std::vector<double>& ious, int limit) {
  std::vector<Matches> classes(truth.class_names.size());
  for (const LabelledImage& image : truth.images) {
    for (const Annotation& box : image.annotations) {
      for (int a = 0; a < kSizeClasses; ++a) {
        classes.at(box.label).truths[a] += counts(box, kSizes[a]) ? 1 : 0;
      }
    }
  }
  std::vector<const Prediction*> order;
  for (const Prediction& prediction : predictions) {
    check(truth, prediction, order.size());
    order.push_back(&prediction);
  }
  std::ranges::stable_sort(order, [&](const Prediction* a, const Prediction* b) {
    if (a->image != b->image) return truth.images[a->image].id < truth.images[b->image].id;
    return a->label != b->label ? a->label < b->label : a->score > b->score;
  });
  for (auto begin = order.begin(); begin != order.end();) {
    const Prediction& first = **begin;
    const auto end = std::find_if(begin, order.end(), [&](const Prediction* other) {
      return other->image != first.image || other->label != first.label;
    });
    match_image(truth.images[first.image], {begin, begin + std::min<ptrdiff_t>(end - begin, limit)},
                ious, classes[first.label]);
    begin = end;
  }
  for (Matches& matches : classes) {
    std::ranges::stable_sort(matches.entries, std::greater{},
                             [](const auto& entry) { return entry.prediction->score; });
  }
  return classes;
}

struct Curve {
  std::array<double, kRecallPoints> precision{};
  double recall = 0;
};

/// `column` picks the size class and IoU among an entry's outcomes.
Curve trace_curve(const Matches& matches, size_t column, int limit, int64_t truths) {
  std::vector<double> at_hit;  // precision at each true positive, where alone it can rise
  double seen = 0;
  for (const Matches::Entry& entry : matches.entries) {
    const Outcome outcome = matches.outcomes[entry.outcome + column];
    if (entry.rank >= limit || outcome == Outcome::kIgnored) continue;
    ++seen;
    if (outcome == Outcome::kTrue) {
      at_hit.push_back(static_cast<double>(at_hit.size() + 1) /
                       (seen + std::numeric_limits<double>::epsilon()));
    }
  }
  for (size_t i = at_hit.size(); i-- > 1;) at_hit[i - 1] = std::max(at_hit[i - 1], at_hit[i]);
  const auto recall = [&](size_t hits) {
    return static_cast<double>(hits) / static_cast<double>(truths);
  };
  Curve curve{.recall = recall(at_hit.size())};
  size_t hit = 0;
  for (int r = 0; r < kRecallPoints; ++r) {
    // r * 0.01 is NumPy's grid, and is not always r / 100.
    while (hit < at_hit.size() && recall(hit + 1) < r * 0.01) ++hit;
    if (hit < at_hit.size()) curve.precision[r] = at_hit[hit];
  }
  return curve;
}

constexpr double kEveryIou = -1;

/// The mean of the defined values of `precision` or `recall` at one size class and limit.
double average(const Evaluation& result, const std::vector<double>& values, double iou, size_t size,
               size_t limit) {
  const size_t per_iou = values.size() / result.iou_thresholds.size();
  long double sum = 0;
  int64_t count = 0;
  for (size_t i = size * kLimits + limit; i < values.size(); i += kSizeClasses * kLimits) {
    const bool wanted =
        iou == kEveryIou || std::abs(result.iou_thresholds[i / per_iou] - iou) < 1e-9;
    if (!wanted || values[i] < 0) continue;
    sum += values[i];
    ++count;
  }
  return count > 0 ? static_cast<double>(sum / count) : -1;
}

void summarise(Evaluation& result) {
  constexpr size_t kMost = kLimits - 1;
  const auto ap = [&](double iou, size_t size) {
    return average(result, result.precision, iou, size, kMost);
  };
  const auto ar = [&](size_t size, size_t limit) {
    return average(result, result.recall, kEveryIou, size, limit);
  };
  result.stats = {ap(kEveryIou, 0), ap(0.5, 0),       ap(0.75, 0),  ap(kEveryIou, 1),
                  ap(kEveryIou, 2), ap(kEveryIou, 3), ar(0, 0),     ar(0, 1),
                  ar(0, kMost),     ar(1, kMost),     ar(2, kMost), ar(3, kMost)};
}

std::vector<double> checked_ious(std::vector<double> ious) {
  for (const double iou : ious) {
    if (!(iou > 0 && iou <= 1)) fail<UsageError>("an IoU must be above 0, up to 1, not {}", iou);
  }
  if (ious.empty()) {
    for (int i = 0; i < 9; ++i) ious.push_back(i * ((0.95 - 0.5) / 9) + 0.5);  // as np.linspace
    ious.push_back(0.95);
  }
  return ious;
}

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

double Evaluation::average_precision(double iou) const {
  return average(*this, precision, iou, 0, kLimits - 1);
}

Evaluation evaluate(const Dataset& truth, const std::vector<Prediction>& predictions,
                    const EvaluateOptions& options) {
  const auto& limits = options.max_detections;
  if (limits.front() < 1 || !std::ranges::is_sorted(limits)) {
    fail<UsageError>("max_detections must be positive and ascending");
  }
  Evaluation result;
  result.iou_thresholds = checked_ious(options.iou_thresholds);
  result.num_classes = static_cast<int>(truth.class_names.size());
  const size_t ious = result.iou_thresholds.size();
  const size_t cells = truth.class_names.size() * kSizeClasses * kLimits;
  result.recall.assign(ious * cells, -1);
  result.precision.assign(ious * kRecallPoints * cells, -1);

  const auto classes = match(truth, predictions, result.iou_thresholds, limits.back());
  for (size_t cell = 0; cell < cells; ++cell) {
    const Matches& matches = classes[cell / (kSizeClasses * kLimits)];
    const size_t size = cell / kLimits % kSizeClasses;
    if (matches.truths[size] == 0) continue;
    for (size_t t = 0; t < ious; ++t) {
      const Curve curve =
          trace_curve(matches, size * ious + t, limits[cell % kLimits], matches.truths[size]);
      result.recall[t * cells + cell] = curve.recall;
      for (size_t r = 0; r < kRecallPoints; ++r) {
        result.precision[(t * kRecallPoints + r) * cells + cell] = curve.precision[r];
      }
    }
  }
  summarise(result);
  return result;
}

float choose_threshold(const std::vector<PredictedSet>& sets, double iou,
                       double max_false_alarm_rate) {
  check_range("max_false_alarm_rate", max_false_alarm_rate, 0, 1);
  const int limit = EvaluateOptions{}.max_detections.back();
  std::vector<std::pair<double, bool>> scored;  // score, and whether it found a box
  double truths = 0;
  double floor = 0;
  for (const auto& [truth, predictions] : sets) {
    for (const Matches& matches : match(*truth, predictions, checked_ious({iou}), limit)) {
      truths += static_cast<double>(matches.truths.front());
      for (const Matches::Entry& entry : matches.entries) {
        const Outcome outcome = matches.outcomes[entry.outcome];
        if (outcome == Outcome::kIgnored) continue;
        scored.emplace_back(entry.prediction->score, outcome == Outcome::kTrue);
      }
    }
    floor = std::max(floor, false_alarm_floor(*truth, predictions, max_false_alarm_rate));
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
