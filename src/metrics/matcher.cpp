#include "metrics/matcher.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/large_vector.hpp"

namespace firesight {
namespace {

using Guess = MatchInput::Guess;

/// Falls as the score rises. Scores that are equal as floats share one.
uint32_t key_of(const Guess& guess) {
  constexpr double kMax = std::numeric_limits<float>::max();
  const auto bits =
      std::bit_cast<uint32_t>(static_cast<float>(std::clamp(guess.score, -kMax, kMax)) + 0.F);
  return bits >> 31 != 0 ? bits : ~bits & 0x7FFFFFFF;
}

bool before(const Guess& a, const Guess& b) {
  if (a.score != b.score) return a.score > b.score;
  return a.image != b.image ? a.image < b.image : a.index < b.index;
}

/// A radix sort on the keys, and then a comparison sort within each run of equal ones.
void sort_guesses(std::span<const Guess> from, std::vector<Guess>& to, std::vector<Guess>& spare) {
  constexpr int kBits = 11;
  constexpr uint32_t kDigits = 1U << kBits;
  if (from.size() < kDigits / 8) {
    to.assign(from.begin(), from.end());
    std::ranges::sort(to, before);
    return;
  }
  std::array<std::array<uint32_t, kDigits>, 3> places{};
  for (const Guess& guess : from) {
    for (int pass = 0; pass < 3; ++pass)
      ++places[pass][key_of(guess) >> pass * kBits & (kDigits - 1)];
  }
  to.resize(from.size());
  spare.resize(from.size());
  for (int pass = 0; pass < 3; ++pass) {
    std::exclusive_scan(places[pass].begin(), places[pass].end(), places[pass].begin(), 0U);
    std::vector<Guess>& target = pass == 1 ? spare : to;
    for (const Guess& guess : from)
      target[places[pass][key_of(guess) >> pass * kBits & (kDigits - 1)]++] = guess;
    from = target;
  }
  for (auto run = to.begin(); run != to.end();) {
    const auto end = std::find_if(run + 1, to.end(), [key = key_of(*run)](const Guess& other) {
      return key_of(other) != key;
    });
    if (!std::is_sorted(run, end, before)) std::sort(run, end, before);
    run = end;
  }
}

}  // namespace

MatchInput::MatchInput(const Dataset& truth, const std::vector<Prediction>& predictions)
    : predictions(predictions),
      image_at(truth.images.size()),
      truths(truth.class_names.size()),
      starts(truths.size() + 1) {
  std::iota(image_at.begin(), image_at.end(), 0);
  std::ranges::sort(image_at, {}, [&](uint32_t i) -> const ImageId& { return truth.images[i].id; });
  std::vector<uint32_t> place(image_at.size());
  for (uint32_t i = 0; i < image_at.size(); ++i) {
    place[image_at[i]] = i;
    for (const Annotation& box : truth.images[image_at[i]].annotations) {
      truths.at(box.label).push_back(
          {box.box, i, static_cast<uint8_t>(box.crowd ? 0 : size_classes(box.area)), box.crowd});
    }
  }
  for (size_t label = 0; label < truths.size(); ++label) {
    if (is_placeholder(truth.class_names[label])) truths[label].clear();
  }

  for (const Prediction& found : predictions) {
    const ptrdiff_t index = &found - predictions.data();
    if (found.image < 0 || found.image >= truth.num_images() || found.label < 0 ||
        found.label >= std::ssize(truths)) {
      fail("prediction {} names an image or class that the truth lacks", index);
    }
    const CocoBox& box = found.box;
    if (!std::isfinite(box.x + box.y + box.width + box.height + found.score))
      fail("prediction {} has a box or score that is not finite", index);
    ++starts[found.label];
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), size_t{0});
  std::vector<size_t> next = starts;
  reserve_large(guesses, predictions.size());
  guesses.resize(predictions.size());
  for (uint32_t i = 0; i < predictions.size(); ++i) {
    const Prediction& found = predictions[i];
    guesses[next[found.label]++] = {found.score, i, place[found.image],
                                    size_classes(found.box.width * found.box.height)};
  }
}

std::array<int64_t, kSizeClasses> MatchInput::count_truths(size_t label) const {
  std::array<int64_t, kSizeClasses> counts{};
  for (const Truth& truth : truths[label]) {
    for (int size = 0; size < kSizeClasses; ++size) counts[size] += truth.sizes >> size & 1;
  }
  return counts;
}

Matcher::Matcher(const MatchInput& input, std::span<const double> ious, int limit)
    : input_(input), limit_(limit), images_(input.image_at.size()) {
  for (const double iou : ious) ious_.push_back(std::min(iou, 1 - 1e-10));
  least_iou_ = std::ranges::min(ious_);
}

void Matcher::prepare(size_t label) {
  for (const Guess& guess : sorted_) images_[guess.image] = {};
  for (const MatchInput::Truth& truth : truths_) images_[truth.image] = {};
  truths_ = input_.truths[label];
  for (uint32_t i = 0; i < truths_.size(); ++i) {
    ImageState& image = images_[truths_[i].image];
    if (image.truths++ == 0) image.first = i;
  }
  used_.assign(truths_.size(), {});
  const size_t first = input_.starts[label];
  sort_guesses(std::span(input_.guesses).subspan(first, input_.starts[label + 1] - first), sorted_,
               spare_);
}

// A prediction takes the free box that it overlaps most, one that counts before one that does not.
// At equal overlap the later box wins. A crowd takes any number of predictions.
bool Matcher::claim(const Guess& guess, const ImageState& image) {
  const CocoBox& found = input_.predictions[guess.index].box;
  candidates_.clear();
  for (uint32_t i = image.first; i < image.first + image.truths; ++i) {
    const double value = overlap(found, truths_[i].box, truths_[i].crowd);
    if (value >= least_iou_) candidates_.emplace_back(value, i);
  }
  if (candidates_.empty()) return false;
  std::ranges::sort(candidates_, std::greater{});
  claims_ = {};
  for (const bool counted : {true, false}) {
    for (const auto& [value, i] : candidates_) {
      uint64_t passed = 0;
      for (size_t t = 0; t < ious_.size(); ++t) passed |= uint64_t{value >= ious_[t]} << t;
      for (int size = 0; size < kSizeClasses; ++size) {
        if (((truths_[i].sizes >> size & 1) != 0) != counted) continue;
        const uint64_t won = passed & ~used_[i][size] & ~claims_.taken[size];
        claims_.taken[size] |= won;
        if (counted) claims_.hit[size] |= won;
        if (!truths_[i].crowd) used_[i][size] |= won;
      }
    }
  }
  return std::ranges::any_of(claims_.taken, [](uint64_t bits) { return bits != 0; });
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

}  // namespace firesight
