// What is taken for smoke, and what changes a view without any.
#include "nn/augment/landscape.hpp"
#include "nn/augment/painting.hpp"

namespace firesight {
namespace {

using Eigen::Index;

/// Weather is worked out at a quarter of the frame's size.
Size coarse(Size frame) { return {frame.width / 4 + 2, frame.height / 4 + 2}; }

/// Each cell's distance from a row, as a share of the height. Above it, they are negative.
FloatImage below(Size size, float row) {
  return (Eigen::ArrayXf::LinSpaced(size.height, 0, 1) - row).replicate(1, size.width);
}

/// Noise, and the same after the wind has carried and stirred it.
std::pair<FloatImage, FloatImage> drifting(Size size, Size cells, double roughness,
                                           Random& random) {
  const int drift = random.below(size.width / 8 + 1);
  const FloatImage wide = noise({size.width + drift, size.height}, cells, roughness, random);
  const FloatImage stirred = noise(size, cells, roughness, random) * draw(random, 0, 0.4);
  FloatImage now = wide.leftCols(size.width);
  FloatImage reference = wide.rightCols(size.width);
  if (random.chance(0.5)) now.swap(reference);
  return {now, reference + stirred};
}

void add_glare(Canvas& canvas, const Skyline& skyline, Random& random) {
  const Size frame = canvas.frame.size();
  const Size size = coarse(frame);
  const float radius = draw(random, 0.04, 0.4);
  const float stretch = static_cast<float>(random.log_uniform(0.5, 3));
  const Colour colour(255, draw(random, 225, 255), draw(random, 190, 255));
  const float strength = draw(random, 0.3, 1);
  Eigen::Array2f middle(draw(random, 0, 1),
                        draw(random, 0, 0.2 + 1.0 * skyline.row / frame.height));
  for (Image* image : {&canvas.frame, canvas.reference ? &*canvas.reference : nullptr}) {
    if (image == nullptr) continue;
    const FloatImage across = below({size.height, size.width}, middle.x()).transpose() * stretch;
    const FloatImage glow =
        (-(across.square() + below(size, middle.y()).square()) / (radius * radius)).exp();
    const FloatImage opacity = resized(glow, frame) * strength * draw(random, 0.7, 1);
    Veil{opacity, opacity, colour, colour}.lay_over(*image, 0, 0);
    middle += radius * Eigen::Array2f(draw(random, -0.2, 0.2), draw(random, -0.2, 0.2));
  }
}

}  // namespace

void add_weather(Canvas& canvas, Random& random) {
  const Size frame = canvas.frame.size();
  const Size size = coarse(frame);
  const Skyline skyline(canvas.frame, random.below(frame.width));
  if (random.chance(0.12)) return add_glare(canvas, skyline, random);

  // Fog lies flat and fills the far valleys, which are the hazy, bright ones. Cloud is rounder.
  const bool fog = random.chance(0.7);
  const int across = 2 + random.below(6);
  const Size cells{across, across * (fog ? 3 + random.below(5) : 1 + random.below(3))};
  const auto [now, reference] = drifting(size, cells, random.uniform(0.4, 0.62), random);
  const float horizon = static_cast<float>(skyline.row) / static_cast<float>(frame.height);
  const float thickness = static_cast<float>(random.log_uniform(0.02, 0.3));
  const float middle = horizon +
                       thickness * (fog ? draw(random, 0, 1.2) : draw(random, -1.5, 0.4)) +
                       (fog ? draw(random, 0, 0.15) : 0);
  FloatImage ground = -(below(size, middle) / thickness).square() + draw(random, -0.3, 0.9);
  const FloatImage terrain = blurred(brightness(canvas.frame));
  const float terrain_weight = fog && random.chance(0.7) ? draw(random, 1, 5) : 0;
  const int row =
      std::clamp(static_cast<int>(middle * static_cast<float>(frame.height)), 0, frame.height - 1);
  const FloatImage valleys =
      ((terrain - terrain.row(row).mean()) / std::max(skyline.sky.mean(), 20.F) * terrain_weight)
          .min(0.4F);

  const double softness = random.log_uniform(0.3, 2);
  const float densest = draw(random, 0.45, 1);
  const float greyness = draw(random, 0.3, 1);
  const Colour tint =
      (skyline.sky * (1 - greyness) + skyline.sky.mean() * greyness) * draw(random, 0.85, 1.2);
  const Colour shade = tint * draw(random, 0.65, 0.95);
  const auto lay = [&](const FloatImage& clouds, Image& image) {
    const FloatImage depth = ground + clouds;
    FloatImage slope = FloatImage::Zero(size.height, size.width);  // tops are lit
    slope.bottomRows(size.height - 1) =
        depth.bottomRows(size.height - 1) - depth.topRows(size.height - 1);
    const FloatImage light = ramp(slope + 0.3F * clouds, -0.6, 0.3);
    Veil{ramp(resized(depth, frame) + valleys, 0, softness) * densest, resized(light, frame), shade,
         tint}
        .lay_over(image, 0, 0);
  };
  lay(now, canvas.frame);
  if (canvas.reference) lay(reference, *canvas.reference);
}

void change_light(Canvas& canvas, Random& random) {
  const Size frame = canvas.frame.size();
  const Size size = coarse(frame);
  const Skyline skyline(canvas.frame, random.below(frame.width));
  const FloatImage ground =
      ramp(below(size, static_cast<float>(skyline.row) / static_cast<float>(frame.height)), 0, 0.1);
  const int across = 2 + random.below(6);
  const auto [now, reference] =
      drifting(size, {across, across * (2 + random.below(4))}, 0.45, random);
  const double edge = random.uniform(-0.5, 0.6);
  const float depth = draw(random, 0.05, 0.4);
  const auto shade = [&](const FloatImage& clouds, Image& image) {
    const FloatImage shadow = resized(ramp(clouds, edge, edge + 0.5) * ground * depth, frame);
    const float exposure = draw(random, 0.88, 1.12);
    uint8_t* value = image.row(0);
    for (Index i = 0; i < 3 * shadow.size(); ++i) {
      const float lit = static_cast<float>(value[i]) * exposure * (1 - shadow(i / 3));
      value[i] = static_cast<uint8_t>(std::min(lit + 0.5F, 255.F));
    }
  };
  shade(now, canvas.frame);
  if (canvas.reference) shade(reference, *canvas.reference);
}

Image drifted(const ImageView& frame, const Box& moving, Random& random) {
  Image result(frame);
  const auto [width, height] = frame.size;
  const Box box = intersection(moving, frame.size.bounds());
  const Size size{static_cast<int>(box.width()), static_cast<int>(box.height())};
  if (size.width > 0 && size.height > 0) {
    const auto reach = static_cast<float>(random.log_uniform(0.005, 0.08) * std::sqrt(box.area()));
    const FloatImage dx = resized(noise({16, 16}, {4, 4}, 0.5, random), size) * reach;
    const FloatImage dy = resized(noise({16, 16}, {4, 4}, 0.5, random), size) * reach;
    for (int row = 0; row < size.height; ++row) {
      for (int at = 0; at < size.width; ++at) {
        const int x = static_cast<int>(box.x1) + at;
        const int y = static_cast<int>(box.y1) + row;
        const ptrdiff_t from = std::clamp(x + static_cast<int>(dx(row, at)), 0, width - 1);
        const uint8_t* source =
            frame.row(std::clamp(y + static_cast<int>(dy(row, at)), 0, height - 1));
        std::copy_n(source + 3 * from, 3, result.row(y) + ptrdiff_t{3} * x);
      }
    }
  }
  const int grain = 1 + random.below(4);
  uint8_t* value = result.row(0);
  for (Index i = 0; i < result.stride() * height; i += 3) {
    const int speck = random.below(2 * grain + 1) - grain;
    for (Index c = i; c < i + 3; ++c) value[c] = std::clamp(value[c] + speck, 0, 255);
  }
  return result;
}

}  // namespace firesight
