/// COCO's matching of predictions to true boxes, for up to 64 IoU thresholds at once: a set of
/// thresholds is the bits of one word.
#pragma once

#include <algorithm>
#include <span>

#include "firesight/evaluation.hpp"

namespace firesight {

inline constexpr size_t kMaxIous = 64;

/// A bit for each size class that holds an area.
inline unsigned size_classes(double area) {
  const auto within = [&](double low, double high) {
    return area >= low && area <= high ? 1U : 0U;
  };
  return within(0, 1e10) | within(0, 32 * 32) << 1 | within(32 * 32, 96 * 96) << 2 |
         within(96 * 96, 1e10) << 3;
}

/// What became of a prediction, by size class. Where it took no box, it is a false alarm in the
/// size classes that hold its area, and is ignored in the others.
struct Claims {
  std::array<uint64_t, kSizeClasses> hit{};  ///< It took a box that counts.
  std::array<uint64_t, kSizeClasses>
      taken{};  ///< It took any box, also a crowd or one of another size.
};

/// Predictions and true boxes, sorted by class.
class MatchInput {
 public:
  struct Guess {
    double score;
    uint32_t index;       ///< Among the predictions.
    uint32_t image : 28;  ///< Its place in order of id.
    uint32_t sizes : 4;
  };
  struct Truth {
    CocoBox box;
    uint32_t image;
    uint8_t sizes;  ///< In which it counts: none for a crowd.
    bool crowd;
  };

  /// Throws Error for a prediction that is not finite, or names an unknown image or class.
  /// Placeholder classes get no true boxes.
  MatchInput(const Dataset& truth, const std::vector<Prediction>& predictions);

  [[nodiscard]] std::array<int64_t, kSizeClasses> count_truths(size_t label) const;

  const std::vector<Prediction>& predictions;
  std::vector<uint32_t> image_at;          ///< From a place in order of id to the dataset's index.
  std::vector<std::vector<Truth>> truths;  ///< By class, then image, then file order.
  std::vector<Guess> guesses;              ///< By class, then file order.
  std::vector<size_t> starts;              ///< Of each class in `guesses`, and their end.
};

/// One thread's scratch memory.
class Matcher {
 public:
  Matcher(const MatchInput& input, std::span<const double> ious, int limit);

  /// Calls `visit(guess, rank, claims)` for a class's predictions, best first, with ties by image
  /// id and then file order. `rank` counts within the image; those from `limit` on are left out.
  /// `claims` is null where it took nothing.
  template <class Visit>
  void walk(size_t label, const Visit& visit) {
    prepare(label);
    for (const MatchInput::Guess& guess : sorted_) {
      // In order of score the boxes lie all over memory.
      constexpr ptrdiff_t kAhead = 12;
      if (&sorted_.back() - &guess >= kAhead && images_[(&guess)[kAhead].image].truths > 0) {
        const CocoBox& box = input_.predictions[(&guess)[kAhead].index].box;
        __builtin_prefetch(&box.x);
        __builtin_prefetch(&box.height);
      }
      ImageState& image = images_[guess.image];
      const int rank = image.rank++;
      if (rank >= limit_) continue;
      visit(guess, rank, image.truths > 0 && claim(guess, image) ? &claims_ : nullptr);
    }
  }

 private:
  struct ImageState {
    int rank = 0;
    uint32_t first = 0, truths = 0;
  };

  void prepare(size_t label);
  bool claim(const MatchInput::Guess& guess, const ImageState& image);

  const MatchInput& input_;
  std::vector<double> ious_;
  double least_iou_;
  int limit_;
  std::span<const MatchInput::Truth> truths_;
  std::vector<MatchInput::Guess> sorted_, spare_;
  std::vector<ImageState> images_;
  std::vector<std::array<uint64_t, kSizeClasses>> used_;  ///< For each true box.
  std::vector<std::pair<double, uint32_t>> candidates_;
  Claims claims_;
};

/// As pycocotools computes it. With a crowd, the shared area over the prediction's own.
inline double overlap(const CocoBox& found, const CocoBox& box, bool crowd) {
  const double width =
      std::min(found.x + found.width, box.x + box.width) - std::max(found.x, box.x);
  const double height =
      std::min(found.y + found.height, box.y + box.height) - std::max(found.y, box.y);
  if (width <= 0 || height <= 0) return 0;
  const double shared = width * height;
  const double area = found.width * found.height;
  return shared / (crowd ? area : area + box.width * box.height - shared);
}

/// COCO's ten where none are given. Throws UsageError for one out of range.
std::vector<double> checked_ious(std::vector<double> ious);

/// Precision at the 101 recall points. `at_hit(i)` is the precision at hit i, and `hits_by(i)` the
/// number found by then. Gives each point to `put`, from the last to the first.
template <class AtHit, class HitsBy, class Put>
void interpolate(size_t hits, double truths, const AtHit& at_hit, const HitsBy& hits_by,
                 const Put& put) {
  double best = 0;
  for (int point = kRecallPoints - 1; point >= 0; --point) {
    // point * 0.01 is NumPy's grid, and is not always point / 100.
    while (hits > 0 && hits_by(hits - 1) / truths >= point * 0.01)
      best = std::max(best, at_hit(--hits));
    put(point, best);
  }
}

}  // namespace firesight
