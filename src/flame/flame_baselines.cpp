#include "flame/flame_baselines.hpp"

#include <numeric>

#include "base/random.hpp"
#include "firesight/flame_evaluation.hpp"
#include "flame/svm_solver.hpp"

namespace firesight {
namespace {

constexpr double kSvmGamma = 20;
constexpr size_t kClusters = 4;  // as many as the authors' labelled pixels have
constexpr int64_t kClusterSample = 400;

int squared_distance(const Colour& a, const Colour& b) {
  return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
         (a[2] - b[2]) * (a[2] - b[2]);
}

size_t nearest(const std::vector<Colour>& medoids, const Colour& colour) {
  return std::ranges::min_element(
             medoids, {}, [&](const Colour& medoid) { return squared_distance(medoid, colour); }) -
         medoids.begin();
}

/// Starts from colours far apart, and moves each medoid to the middle of its cluster in turn.
std::vector<Colour> find_medoids(const std::vector<Colour>& sample) {
  std::vector medoids{sample.front()};
  while (medoids.size() < kClusters) {
    medoids.push_back(std::ranges::max(sample, {}, [&](const Colour& colour) {
      return squared_distance(medoids[nearest(medoids, colour)], colour);
    }));
  }
  std::vector<Colour> before;
  for (int round = 0; round < 30 && medoids != before; ++round) {
    before = medoids;
    std::array<std::vector<Colour>, kClusters> clusters;
    for (const Colour& colour : sample) clusters[nearest(medoids, colour)].push_back(colour);
    for (size_t i = 0; i < kClusters; ++i) {
      std::vector<double> costs;
      for (const Colour& candidate : clusters[i]) {
        costs.push_back(std::accumulate(
            clusters[i].begin(), clusters[i].end(), 0.0, [&](double sum, const Colour& other) {
              return sum + std::sqrt(squared_distance(candidate, other));
            }));
      }
      if (!costs.empty()) medoids[i] = clusters[i][std::ranges::min_element(costs) - costs.begin()];
    }
  }
  return medoids;
}

template <class Visit>
void each_colour(const ImageView& frame, const Visit& visit) {
  for (int y = 0; y < frame.size.height; ++y) {
    const uint8_t* pixel = frame.row(y);
    for (int x = 0; x < frame.size.width; ++x, pixel += 3)
      visit(Colour{pixel[0], pixel[1], pixel[2]});
  }
}

template <class Rule>
Mask mask_where(const ImageView& frame, const Rule& rule) {
  Mask mask(frame.size);
  uint8_t* next = mask.row(0);
  each_colour(frame, [&](const Colour& colour) { *next++ = rule(colour) ? 1 : 0; });
  return mask;
}

std::array<double, 3> to_ycbcr(double r, double g, double b) {
  return {16 + (65.481 * r + 128.553 * g + 24.966 * b) * (1. / 255),
          128 + (-37.797 * r - 74.203 * g + 112 * b) * (1. / 255),
          128 + (112 * r - 93.786 * g - 18.214 * b) * (1. / 255)};
}

}  // namespace

Colour mean_colour(const std::vector<Colour>& colours) {
  Colour mean{};
  for (int c = 0; c < 3; ++c) {
    int64_t sum = 0;
    for (const Colour& colour : colours) sum += colour[c];
    mean[c] = static_cast<uint8_t>(sum / std::ssize(colours));
  }
  return mean;
}

KernelSum two_class_svm(const SplitColours& colours, const FlameOptions& options) {
  const int64_t each = std::min(
      {std::ssize(colours.flame), std::ssize(colours.background), int64_t{options.max_pixels}});
  std::vector<double> values = draw_colours(colours.flame, each, options.seed);
  std::ranges::copy(draw_colours(colours.background, each, options.seed),
                    std::back_inserter(values));
  const Points<double> samples{values.data(), 2 * each, 3};
  return solve_two_classes(samples, each, 1, kSvmGamma).to_sum(samples, kSvmGamma);
}

Mask k_medoids(const ImageView& frame, const Colour& flame, uint64_t seed) {
  std::vector<Colour> sample;
  const int width = frame.size.width;
  for (const int64_t i : Random(seed).choose(kClusterSample, int64_t{width} * frame.size.height)) {
    const uint8_t* pixel = frame.row(static_cast<int>(i / width)) + 3 * (i % width);
    sample.push_back({pixel[0], pixel[1], pixel[2]});
  }
  const std::vector<Colour> medoids = find_medoids(sample);
  const size_t burning = nearest(medoids, flame);
  return mask_where(frame,
                    [&](const Colour& colour) { return nearest(medoids, colour) == burning; });
}

Mask ycbcr_rule(const ImageView& frame) {
  frame.check();
  std::array<int64_t, 3> sums{};
  each_colour(frame, [&](const Colour& colour) {
    for (int c = 0; c < 3; ++c) sums[c] += colour[c];
  });
  const auto mean_of = [&](int c) {
    return static_cast<double>(sums[c]) / frame.size.width / frame.size.height;
  };
  const std::array<double, 3> mean = to_ycbcr(mean_of(0), mean_of(1), mean_of(2));
  return mask_where(frame, [&](const Colour& colour) {
    const auto [y, cb, cr] = to_ycbcr(colour[0], colour[1], colour[2]);
    return y > cb && cr - cb >= 40 && y > mean[0] && cb < mean[1] && cr > mean[2];
  });
}

}  // namespace firesight
