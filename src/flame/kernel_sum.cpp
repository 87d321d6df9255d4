#include "firesight/kernel_sum.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "flame/simd.hpp"

namespace firesight {
namespace {

constexpr int64_t kWorkForAThread = 4'000'000;  // products; far more than starting one costs
constexpr int64_t kProductsPerExp = 30;
constexpr size_t kLine = 64;

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

template <class Number, class Sum>
void decide(const simd::Panels& panels, Sum sum, double threshold, Points<Number> points,
            std::span<double> values, int threads) {
  const int64_t dimensions = panels.dimensions;
  if (points.dimensions != dimensions) {
    fail<UsageError>("the points have {} dimensions, but the model has {}", points.dimensions,
                     dimensions);
  }
  if (std::ssize(values) != points.count) fail<UsageError>("each point needs one value");
  const int64_t work =
      points.count * panels.count * simd::loops().panel * (dimensions + kProductsPerExp);
  const int64_t blocks = (points.count + simd::kBlock - 1) / simd::kBlock;
  share_jobs(blocks, std::min<int64_t>(threads_or_all(threads), work / kWorkForAThread), [&] {
    return [&, scratch = std::vector<double>(std::min(points.count, simd::kBlock) * dimensions)](
               int64_t block) mutable {
      const int64_t first = block * simd::kBlock;
      const int64_t count = std::min(simd::kBlock, points.count - first);
      sum(panels, points.data + first * dimensions, count, scratch.data(), &values[first]);
      for (int64_t i = first; i < first + count; ++i) {
        if (std::isnan(values[i])) fail<UsageError>("point {} is not finite, or too large", i);
        values[i] = threshold - values[i];
      }
    };
  });
}

}  // namespace

struct KernelSum::Terms {
  std::vector<double> vectors, alpha, mean, packed;
  simd::Panels panels{};
};

// Distances are expanded around the vectors' mean, as far from the origin they would cancel.
KernelSum::KernelSum(std::vector<double> vectors, std::vector<double> alpha, double gamma,
                     double threshold)
    : threshold_(threshold) {
  if (alpha.empty() || vectors.empty() || vectors.size() % alpha.size() != 0) {
    fail("{} numbers do not make {} support vectors", vectors.size(), alpha.size());
  }
  const int64_t count = std::ssize(alpha);
  const int64_t dimensions = std::ssize(vectors) / count;
  const auto terms = std::make_shared<Terms>();
  terms->mean.resize(dimensions);
  for (int64_t i = 0; i < std::ssize(vectors); ++i)
    terms->mean[i % dimensions] += vectors[i] / static_cast<double>(count);

  const int64_t width = simd::loops().panel;
  const int64_t panels = (count + width - 1) / width;
  terms->packed.resize(panels * (dimensions + 2) * width + kLine / sizeof(double));
  void* start = terms->packed.data();
  size_t room = terms->packed.size() * sizeof(double);
  auto* const aligned = static_cast<double*>(std::align(kLine, room - kLine, start, room));
  for (int64_t i = 0; i < count; ++i) {
    double* column = aligned + i / width * (dimensions + 2) * width + i % width;
    for (int64_t d = 0; d < dimensions; ++d) {
      const double centred = vectors[i * dimensions + d] - terms->mean[d];
      column[0] -= gamma * centred * centred;
      column[(d + 1) * width] = 2 * gamma * centred;
    }
    column[(dimensions + 1) * width] = alpha[i];
  }
  if (!all_finite(terms->packed) || !std::isfinite(threshold) || !(gamma > 0)) {
    fail("a kernel sum needs finite numbers and a gamma above 0");
  }
  terms->panels = {aligned, terms->mean.data(), panels, dimensions, gamma};
  terms->vectors = std::move(vectors);
  terms->alpha = std::move(alpha);
  terms_ = terms;
}

void KernelSum::decision(Points<double> points, std::span<double> values, int threads) const {
  decide(terms_->panels, simd::loops().sum_doubles, threshold_, points, values, threads);
}

void KernelSum::decision(Points<float> points, std::span<double> values, int threads) const {
  decide(terms_->panels, simd::loops().sum_floats, threshold_, points, values, threads);
}

std::vector<double> KernelSum::decision(Points<double> points, int threads) const {
  std::vector<double> values(points.count);
  decision(points, values, threads);
  return values;
}

Points<double> KernelSum::support_vectors() const {
  return Points<double>::row_major(terms_->vectors.data(), std::ssize(terms_->alpha),
                                   terms_->panels.dimensions);
}

const std::vector<double>& KernelSum::alpha() const { return terms_->alpha; }

double KernelSum::gamma() const { return terms_->panels.gamma; }

}  // namespace firesight
