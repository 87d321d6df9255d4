#include "flame/colour_grid.hpp"

#include <cmath>

#include "base/parallel.hpp"
#include "flame/simd.hpp"

namespace firesight {

std::vector<uint8_t> support_colours(const KernelSum& sum) {
  const Points<double> vectors = sum.support_vectors();
  std::vector<uint8_t> colours;
  for (const double value : std::span(vectors.data, vectors.count * vectors.dimensions)) {
    const double level = std::clamp(std::round(value * 255), 0.0, 255.0);
    if (vectors.dimensions != 3 || level / 255 != value)
      fail("the support vectors are not 8-bit colours");
    colours.push_back(static_cast<uint8_t>(level));
  }
  return colours;
}

void each_colour_slab(const KernelSum& sum, int levels, int threads,
                      const std::function<void(int64_t, const double*)>& use) {
  const std::vector<uint8_t> colours = support_colours(sum);
  std::vector<double> factors;
  for (int level = 0; level < 256; ++level) {
    for (int bin = 0; bin < levels; ++bin) {
      const double distance = ((bin + 0.5) * 256 / levels - 0.5 - level) / 255;
      const double exponent = -sum.gamma() * distance * distance;
      factors.push_back(exponent > -200 ? std::exp(exponent) : 0);  // no product is denormal
    }
  }
  const simd::ColourTerms terms{colours.data(), sum.alpha().data(), std::ssize(sum.alpha()),
                                factors.data(), levels};
  share_jobs(levels, threads_or_all(threads), [&] {
    return [&, scratch = factors, sums = factors](int64_t blue) mutable {
      simd::loops().colour_slab(terms, blue, scratch.data(), sums.data());
      use(blue, sums.data());
    };
  });
}

}  // namespace firesight
