#include "flame/colour_contrast.hpp"

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "flame/colour_grid.hpp"

namespace firesight {
namespace {

constexpr double kNu = 0.9;
constexpr double kFloor = 1e-3;  // of the flame's highest density

std::vector<double> on_grid(const KernelSum& sum, double weight) {
  constexpr int64_t kSlab = int64_t{64} * 64;
  std::vector<double> grid(kShareBins);
  each_colour_slab(sum, 64, 1, [&](int64_t blue, const double* sums) {
    std::transform(sums, sums + kSlab, &grid[blue * kSlab],
                   [&](double value) { return weight * value; });
  });
  return grid;
}

}  // namespace

SplitColours::SplitColours(const ImageView& frame, const Mask& mask) {
  frame.check();
  if (mask.size() != frame.size) {
    fail<UsageError>("the mask is {} x {} pixels, but the frame is {} x {}", mask.size().width,
                     mask.size().height, frame.size.width, frame.size.height);
  }
  for (int y = 0; y < frame.size.height; ++y) {
    const uint8_t* pixel = frame.row(y);
    for (int x = 0; x < frame.size.width; ++x, pixel += 3) {
      (mask.row(y)[x] != 0 ? flame : background).push_back({pixel[0], pixel[1], pixel[2]});
    }
  }
}

std::vector<double> draw_colours(std::span<const Colour> colours, int64_t count, uint64_t seed) {
  std::vector<double> values;
  for (const int64_t i : Random(seed).choose(count, std::ssize(colours))) {
    for (const uint8_t level : colours[i]) values.push_back(level / 255.0);
  }
  return values;
}

Svdd describe(std::span<const Colour> colours, double nu, double gamma,
              const FlameOptions& options) {
  const std::vector<double> values = draw_colours(colours, options.max_pixels, options.seed);
  return Svdd::fit({values.data(), std::ssize(values) / 3, 3},
                   {.nu = options.nu.value_or(nu), .gamma = options.gamma.value_or(gamma)});
}

float best_cut(std::vector<Scored> scored) {
  std::ranges::sort(scored, std::greater{}, &Scored::score);
  double either = 0;
  for (const Scored& group : scored) either += group.flame;
  double found = 0;
  double best = -1;
  float cut = 0;
  for (size_t i = 0; i < scored.size(); ++i) {
    found += scored[i].flame;
    either += scored[i].background;
    const float next = i + 1 < scored.size() ? scored[i + 1].score : 0;
    if (next == scored[i].score || found / either <= best) continue;
    best = found / either;
    cut = (scored[i].score + next) / 2;
  }
  return cut;
}

ColourContrast::ColourContrast(const SplitColours& colours, double gamma,
                               const FlameOptions& options) {
  const std::array kinds{&colours.flame, &colours.background};
  std::array<std::optional<Svdd>, 2> fitted;
  std::array<std::vector<double>, 2> density;
  share_jobs(2, threads_or_all(options.threads), [&] {
    return [&](int64_t kind) {
      weights_[kind] =
          static_cast<double>(kinds[kind]->size()) / static_cast<double>(colours.flame.size());
      fitted[kind] = describe(*kinds[kind], kNu, gamma, options);
      density[kind] = on_grid(*fitted[kind], weights_[kind]);
    };
  });
  descriptions_ = {*fitted[0], *fitted[1]};
  floor_ = std::max(kFloor * std::ranges::max(density[0]), 1e-30);
  for (int64_t i = 0; i < kShareBins; ++i) {
    shares_.push_back(static_cast<float>(density[0][i] / (density[0][i] + density[1][i] + floor_)));
  }
}

// flame / (flame + background + floor) >= cut, multiplied out.
KernelSum ColourContrast::decision(const SplitColours& colours) const {
  std::vector<Scored> bins(kShareBins);
  for (const auto& [r, g, b] : colours.flame) ++bins[share_bin(r, g, b)].flame;
  for (const auto& [r, g, b] : colours.background) ++bins[share_bin(r, g, b)].background;
  for (int64_t i = 0; i < kShareBins; ++i) bins[i].score = shares_[i];
  std::erase_if(bins, [](const Scored& bin) { return bin.flame + bin.background == 0; });
  const double cut = std::max(best_cut(std::move(bins)), 1e-9F);

  std::vector<double> vectors;
  std::vector<double> alpha;
  for (const int kind : {0, 1}) {
    const Points<double> own = descriptions_[kind].support_vectors();
    vectors.insert(vectors.end(), own.data, own.data + 3 * own.count);
    for (const double value : descriptions_[kind].alpha())
      alpha.push_back(value * weights_[kind] * (kind == 0 ? 1 - cut : -cut));
  }
  return {std::move(vectors), std::move(alpha), descriptions_[0].gamma(), cut * floor_};
}

}  // namespace firesight
