// Plumes, rendered from puffs or lifted from real frames.
#include "firesight/detect/change.hpp"
#include "nn/augment/landscape.hpp"
#include "nn/augment/painting.hpp"

namespace firesight {
namespace {

using Eigen::Index;

constexpr float kLeastContrast = 7;  // levels of brightness

/// Opacity from 0 to 1, with the box that a labeller would draw. The fire is at its bottom edge.
struct Shape {
  FloatImage now, reference;
  Box box;
};

/// Smoke rises, levels off and widens as the wind carries it.
class Drift {
 public:
  static constexpr Size kCanvas{128, 112};

  explicit Drift(Random& random)
      : wind_(random.chance(0.3) ? draw(random, 0, 25) : draw(random, 20, 85)),
        rise_(wind_ < 40 ? draw(random, 35, 70) : draw(random, 8, 55)),
        levelling_(draw(random, 1, 3)),
        bend_(draw(random, 1, 2.2)),
        foot_(draw(random, 1.5, 6)),
        spread_(draw(random, 4, 6 + 0.22 * rise_)),
        thinning_(draw(random, 0.3, 2.5)),
        meander_(noise({32, 2}, {4, 2}, 0.5, random)) {}

  /// When the oldest smoke has come `age` of the way.
  [[nodiscard]] FloatImage density(float age, Random& random) const {
    constexpr int kPuffs = 70;
    FloatImage sum = FloatImage::Zero(kCanvas.height, kCanvas.width);
    const auto notifier = [](Index count, float middle, float radius) -> Eigen::VectorXf {
      const auto at = Eigen::ArrayXf::LinSpaced(count, 0, static_cast<float>(count - 1));
      return (-((at - middle) / radius).square().min(20.F)).exp();
    };
    for (int puff = 0; puff < kPuffs; ++puff) {
      const float u = age * static_cast<float>(puff) / kPuffs;
      const float width = foot_ + spread_ * u;
      const auto wander = [&](Index axis) {
        return width *
               (0.6F * meander_(axis, static_cast<Index>(u * 31)) + draw(random, -0.6, 0.6));
      };
      const float x = 22 + wind_ * std::pow(u, bend_) + wander(0);
      const float y = kCanvas.height - 2 - rise_ * (1 - std::pow(1 - u, levelling_)) + wander(1);
      const float radius = width * draw(random, 0.4, 0.9);
      sum.matrix() += age * 0.5F * std::exp(-thinning_ * u) * notifier(sum.rows(), y, radius) *
                      notifier(sum.cols(), x, radius).transpose();
    }
    const FloatImage curls = noise(kCanvas, {8, 7}, random.uniform(0.5, 0.75), random);
    return 1 - (-sum * (curls * draw(random, 0.3, 0.9)).exp()).exp();
  }

 private:
  float wind_, rise_, levelling_, bend_, foot_, spread_, thinning_;
  FloatImage meander_;
};

Box extent(const FloatImage& opacity, float least) {
  Box box{size_of(opacity).bounds().x2, size_of(opacity).bounds().y2, 0, 0};
  for (Index y = 0; y < opacity.rows(); ++y) {
    for (Index x = 0; x < opacity.cols(); ++x) {
      if (opacity(y, x) < least) continue;
      box = hull(box, Box{0, 0, 1, 1}.shifted(static_cast<float>(x), static_cast<float>(y)));
    }
  }
  return box;
}

Shape rendered_shape(Random& random) {
  const Drift drift(random);
  Shape shape{drift.density(1, random), {}, {}};
  shape.box = extent(shape.now, 0.04F * shape.now.maxCoeff());
  if (random.chance(0.3)) shape.reference = drift.density(draw(random, 0.25, 0.95), random);
  return shape;
}

/// Its opacity is how much it changed its own frame.
std::optional<Shape> lifted_shape(const RealPlume& real) {
  const std::optional<Image> change = change_between(real.frame, real.clear);
  if (!change) return {};
  const Box box = intersection(real.box.scaled(0.5F, 0.5F), change->size().bounds());
  const Size size{static_cast<int>(box.width()), static_cast<int>(box.height())};
  if (size.width < 6 || size.height < 6) return {};
  const ImageView part =
      change->view().crop(static_cast<int>(box.x1), static_cast<int>(box.y1), size);
  const FloatImage companded = blurred((blurred(brightness(part)) - kNoChange).abs());
  FloatImage levels = 16 * companded / (128 - companded);
  levels =
      (levels - std::max(1.5F, 0.7F * levels.mean())).max(0.F);  // less noise and drifting haze
  if (levels.maxCoeff() < 5) return {};
  const auto window = [](Index count) -> Eigen::VectorXf {
    return ramp(1 - Eigen::ArrayXf::LinSpaced(count, -1, 1).abs(), 0, 0.25);
  };
  const FloatImage faded = levels * (window(size.height) * window(size.width).transpose()).array();
  return Shape{faded / std::max(faded.maxCoeff(), 1.F), {}, size.bounds()};
}

}  // namespace

std::optional<Box> add_plume(Canvas& canvas, Random& random, const std::optional<RealPlume>& real) {
  std::optional<Shape> shape = real ? lifted_shape(*real) : std::nullopt;
  if (!shape) shape = rendered_shape(random);
  if (shape->box.area() <= 0) return {};
  const Size frame = canvas.frame.size();
  const Size drawn = size_of(shape->now);
  const double side = std::max(10.0, random.log_uniform(0.016, 0.3) * frame.width);
  const double scale = side / std::max(shape->box.width(), shape->box.height());
  const Size size{static_cast<int>(drawn.width * scale * random.log_uniform(0.8, 1.25)) + 1,
                  static_cast<int>(drawn.height * scale) + 1};
  const bool flip = random.chance(0.5);
  Box box = rescale(shape->box, drawn, size);
  if (flip) box = {size.bounds().x2 - box.x2, box.y1, size.bounds().x2 - box.x1, box.y2};

  const int column = random.below(frame.width);
  const Skyline skyline(canvas.frame, column);
  const double below = std::pow(random.uniform(), 2.5) * 0.6 * (frame.height - skyline.row);
  const int x = column - static_cast<int>(box.x1 + box.x2) / 2;
  const int y = skyline.row + static_cast<int>(below) - size.height;

  // Smoke is lit by the sky, and is a little darker and warmer.
  const float warmth = draw(random, -0.01, 0.06);
  const Colour grey = Colour::Constant(skyline.sky.mean());
  const float greyness = draw(random, 0.1, 0.8);
  const Colour tint =
      (skyline.sky * (1 - greyness) + grey * greyness) * Colour(1 + warmth, 1, 1 - warmth);
  const float darkest = random.chance(0.15) ? draw(random, 0.35, 0.7) : draw(random, 0.7, 0.95);
  const auto thickness = static_cast<float>(random.log_uniform(0.2, 1));
  const auto veil = [&](const FloatImage& opacity) {
    const FloatImage own = resized(flip ? FloatImage(opacity.rowwise().reverse()) : opacity, size);
    const FloatImage billows = resized(noise({32, 32}, {5, 5}, 0.6, random), size);
    return Veil{own * thickness, ramp(own + 0.3F * billows, 0, 1.2), tint * darkest,
                tint * std::min(darkest + 0.3F, 1.15F)};
  };
  Image painted(canvas.frame.view());
  if (veil(shape->now).lay_over(painted, x, y) < kLeastContrast) return {};
  canvas.frame = painted;
  if (canvas.reference && shape->reference.size() > 0)
    veil(shape->reference).lay_over(*canvas.reference, x, y);
  // Labellers leave room around a plume, and the more so around a small one.
  const float margin = 0.005F * frame.bounds().x2 + 0.05F * std::sqrt(box.area());
  box = {box.x1 - margin, box.y1 - margin, box.x2 + margin, box.y2 + margin};
  return intersection(box.shifted(static_cast<float>(x), static_cast<float>(y)), frame.bounds());
}

}  // namespace firesight
