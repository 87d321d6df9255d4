#include "firesight/evaluation.hpp"

#include <bit>
#include <cmath>

#include "base/large_vector.hpp"
#include "base/parallel.hpp"
#include "metrics/matcher.hpp"
#include "metrics/scored_part.hpp"

namespace firesight {
namespace {

constexpr size_t kMaxClasses = 20'000;  // each takes 100 kB of precision
constexpr size_t kLimits = 3;
constexpr size_t kCells = kSizeClasses * kLimits;  // of one class, at one IoU
constexpr size_t kPredictionsForAThread = 20'000;

/// Traces one class's curves. Precision can rise only at a hit, so only hits are kept. Most
/// predictions take no box, and for those one counter stands for all IoU thresholds.
class Tracer {
 public:
  Tracer(const MatchInput& input, std::span<const double> ious,
         const std::array<int, kLimits>& limits)
      : input_(input),
        limits_(limits),
        matcher_(input, ious, limits.back()),
        curves_(ious.size() * kCells) {}

  /// `precision` and `recall` point at the class's first cell; `stride` is the cells of all
  /// classes.
  void trace(size_t label, double* precision, double* recall, size_t stride) {
    const auto truths = input_.count_truths(label);
    if (input_.truths[label].empty()) return;
    for (Curve& curve : curves_) {
      curve.correction = 0;
      curve.seen_at_hit.clear();
    }
    seen_ = {};
    matcher_.walk(label, [&](const MatchInput::Guess& guess, int rank, const Claims* claims) {
      add(guess.sizes, rank, claims);
    });

    for (size_t i = 0; i < curves_.size(); ++i) {
      const size_t iou = i / kCells;
      const size_t cell = i % kCells;
      const auto total = static_cast<double>(truths[cell / kLimits]);
      if (total == 0) continue;
      const std::vector<int32_t>& seen = curves_[i].seen_at_hit;
      const auto hits_by = [](size_t hit) { return static_cast<double>(hit + 1); };
      const auto at_hit = [&](size_t hit) {
        return hits_by(hit) / (seen[hit] + std::numeric_limits<double>::epsilon());
      };
      recall[iou * stride + cell] = static_cast<double>(seen.size()) / total;
      interpolate(seen.size(), total, at_hit, hits_by, [&](size_t point, double value) {
        precision[(iou * kRecallPoints + point) * stride + cell] = value;
      });
    }
  }

 private:
  struct Curve {
    int32_t correction = 0;  ///< To its cell's counter, from predictions that took a box.
    std::vector<int32_t> seen_at_hit;
  };

  void add(unsigned sizes, int rank, const Claims* claims) {
    const size_t first = (rank >= limits_[0] ? 1 : 0) + (rank >= limits_[1] ? 1 : 0);
    for (size_t size = 0; size < kSizeClasses; ++size)
      seen_[first][size] += static_cast<int32_t>(sizes >> size & 1);
    if (claims == nullptr) return;
    for (size_t size = 0; size < kSizeClasses; ++size) {
      const auto counted = static_cast<int32_t>(sizes >> size & 1);
      const std::array seen{seen_[0][size], seen_[0][size] + seen_[1][size],
                            seen_[0][size] + seen_[1][size] + seen_[2][size]};
      for (uint64_t bits = counted != 0 ? claims->taken[size] : claims->hit[size]; bits != 0;
           bits &= bits - 1) {
        const int iou = std::countr_zero(bits);
        const auto hit = static_cast<int32_t>(claims->hit[size] >> iou & 1);
        for (size_t limit = first; limit < kLimits; ++limit) {
          Curve& curve = curves_[iou * kCells + size * kLimits + limit];
          curve.correction += hit - counted;
          if (hit != 0) curve.seen_at_hit.push_back(seen[limit] + curve.correction);
        }
      }
    }
  }

  const MatchInput& input_;
  std::array<int, kLimits> limits_;
  Matcher matcher_;
  std::vector<Curve> curves_;
  std::array<std::array<int32_t, kSizeClasses>, kLimits>
      seen_{};  ///< By the first limit that holds.
};

/// The mean of the defined values of `precision` or `recall` at one size class and limit.
double average(const Evaluation& result, const std::vector<double>& values,
               std::optional<double> iou, size_t size, size_t limit) {
  check_range("the size class", static_cast<double>(size), 0, kSizeClasses - 1);
  const size_t per_iou = values.size() / result.iou_thresholds.size();
  long double sum = 0;
  int64_t count = 0;
  for (size_t t = 0; t < result.iou_thresholds.size(); ++t) {
    if (iou && std::abs(result.iou_thresholds[t] - *iou) > 1e-9) continue;
    for (size_t i = t * per_iou + size * kLimits + limit; i < (t + 1) * per_iou; i += kCells) {
      if (values[i] < 0) continue;
      sum += values[i];
      ++count;
    }
  }
  return count > 0 ? static_cast<double>(sum / count) : -1;
}

Notes unpredicted_classes(const Dataset& truth, const MatchInput& input) {
  Notes notes;
  for (size_t label = 0; label < input.truths.size(); ++label) {
    if (input.starts[label] != input.starts[label + 1]) continue;
    if (const int64_t boxes = input.count_truths(label).front(); boxes > 0) {
      notes[fmt::format("boxes of \"{}\" that score 0, as nothing of that class was predicted",
                        truth.class_names[label])] += boxes;
    }
  }
  return notes;
}

void summarise(Evaluation& result) {
  constexpr size_t kMost = kLimits - 1;
  const auto ap = [&](std::optional<double> iou, size_t size) {
    return average(result, result.precision, iou, size, kMost);
  };
  const auto ar = [&](size_t size, size_t limit) {
    return average(result, result.recall, {}, size, limit);
  };
  result.stats = {ap({}, 0), ap(0.5, 0), ap(0.75, 0),  ap({}, 1),    ap({}, 2),    ap({}, 3),
                  ar(0, 0),  ar(0, 1),   ar(0, kMost), ar(1, kMost), ar(2, kMost), ar(3, kMost)};
}

}  // namespace

double Evaluation::average_precision(double iou, int size) const {
  return average(*this, precision, iou, size, kLimits - 1);
}

double Evaluation::average_recall(double iou, int size) const {
  return average(*this, recall, iou, size, kLimits - 1);
}

Evaluation evaluate(const Dataset& truth, const std::vector<Prediction>& predictions,
                    const EvaluateOptions& options) {
  const auto& limits = options.max_detections;
  if (limits.front() < 1 || !std::ranges::is_sorted(limits)) {
    fail<UsageError>("max_detections must be positive and ascending");
  }
  if (truth.class_names.size() > kMaxClasses) {
    fail("{}: it has more than {} classes", truth.source.string(), kMaxClasses);
  }
  Evaluation result;
  result.iou_thresholds = checked_ious(options.iou_thresholds);
  result.max_detections = limits;
  result.num_classes = static_cast<int>(truth.class_names.size());
  const std::span ious = result.iou_thresholds;
  const size_t stride = truth.class_names.size() * kCells;
  result.recall.assign(ious.size() * stride, -1);
  reserve_large(result.precision, result.recall.size() * kRecallPoints);
  result.precision.assign(result.recall.size() * kRecallPoints, -1);

  const ScoredPart scored(truth, predictions);
  const MatchInput input(scored.truth(), scored.predictions());
  result.notes = unpredicted_classes(truth, input);
  const auto threads = std::min<int64_t>(threads_or_all(options.threads),
                                         std::ssize(predictions) / int64_t{kPredictionsForAThread});
  for (size_t first = 0; first < ious.size(); first += kMaxIous) {
    share_jobs(result.num_classes, threads, [&] {
      return
          [&, tracer = Tracer(input, ious.subspan(first, std::min(kMaxIous, ious.size() - first)),
                              limits)](size_t label) mutable {
            tracer.trace(label, &result.precision[first * kRecallPoints * stride + label * kCells],
                         &result.recall[first * stride + label * kCells], stride);
          };
    });
  }
  summarise(result);
  return result;
}

}  // namespace firesight
