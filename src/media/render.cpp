// The sample picture: hazy ridges under a clear sky, and a plume of lit puffs.
#include <opencv2/imgproc.hpp>

#include "base/random.hpp"
#include "firesight/media/draw.hpp"
#include "media/mat.hpp"

namespace firesight {
namespace {

using Colour = cv::Vec3f;

float fraction(int part, int whole) { return static_cast<float>(part) / static_cast<float>(whole); }

Colour mix(const Colour& a, const Colour& b, float share) { return a + (b - a) * share; }

/// Smooth noise around 0 with detail from `cells` across down to single pixels. Each finer octave
/// has `roughness` times the strength of the last.
cv::Mat1f noise(Size size, int cells, double roughness, Random& random) {
  cv::Mat1f sum(size.height, size.width, 0.F);
  for (double strength = 1; cells < size.width; cells *= 2, strength *= roughness) {
    cv::Mat1f octave(cells * size.height / size.width + 2, cells);
    for (float& value : octave) value = static_cast<float>(random.uniform(-strength, strength));
    cv::resize(octave, octave, sum.size(), 0, 0, cv::INTER_CUBIC);
    sum += octave;
  }
  return sum;
}

/// Covers all below a ragged line at about `level` of the height. `haze` is 1 at the horizon.
void paint_ridge(cv::Mat3f& canvas, float level, float haze, Random& random) {
  const Size size{canvas.cols, canvas.rows};
  const cv::Mat1f outline = noise({size.width, 1}, 4, 0.45, random);
  const cv::Mat1f cover = noise(size, 12, 0.9, random);
  for (int x = 0; x < size.width; ++x) {
    const float top = (level + 0.035F * outline(0, x)) * static_cast<float>(size.height);
    for (int y = std::max(0, static_cast<int>(top)); y < size.height; ++y) {
      const float grass = std::clamp(0.4F + 0.35F * cover(y, x), 0.F, 1.F);
      const Colour ground = mix(mix({24, 40, 22}, {128, 116, 76}, grass), {128, 150, 180}, haze);
      canvas(y, x) =
          mix(canvas(y, x), ground, std::clamp(static_cast<float>(y) + 1 - top, 0.F, 1.F));
    }
  }
}

Box paint_plume(cv::Mat3f& canvas, Random& random) {
  constexpr int kPuffs = 260;
  const Size size{canvas.cols, canvas.rows};
  const Box frame = size.bounds();
  const cv::Point2d base(frame.x2 * random.uniform(0.3, 0.7), frame.y2 * 0.76);
  const double height = frame.y2 * random.uniform(0.4, 0.5);
  const double wind = random.uniform(0.3, 0.6) * (base.x < frame.x2 / 2 ? 1 : -1);
  const cv::Mat1f curls = noise(size, 24, 0.65, random);
  Box extent{frame.x2, frame.y2, 0, 0};
  for (int puff = kPuffs; puff > 0; --puff) {
    const double age = fraction(puff, kPuffs);
    const double spread = height * (0.02 + 0.2 * age);
    const auto cx =
        static_cast<float>(base.x + wind * height * age * age + spread * random.uniform(-1, 1));
    const auto cy = static_cast<float>(base.y - height * age + spread * random.uniform(-0.5, 0.5));
    const auto radius = static_cast<float>(spread * random.uniform(0.4, 0.8));
    const auto opacity = static_cast<float>(0.6 - 0.48 * age);
    const Box reach = intersection({cx - radius, cy - radius, cx + radius, cy + radius}, frame);
    extent = hull(extent, reach);
    for (auto y = static_cast<int>(reach.y1); y < static_cast<int>(reach.y2); ++y) {
      for (auto x = static_cast<int>(reach.x1); x < static_cast<int>(reach.x2); ++x) {
        const float dx = (static_cast<float>(x) - cx) / radius;
        const float dy = (static_cast<float>(y) - cy) / radius;
        const float depth = (1 - std::hypot(dx, dy)) * (2 + curls(y, x));
        const float light = std::clamp(0.6F - 0.4F * (dx + dy) + 0.1F * curls(y, x), 0.F, 1.F);
        canvas(y, x) = mix(canvas(y, x), mix({104, 100, 102}, {226, 220, 212}, light),
                           opacity * std::clamp(depth, 0.F, 1.F));
      }
    }
  }
  return extent;
}

}  // namespace

RenderedScene render_scene(Size size, uint64_t seed, bool smoke) {
  RenderedScene scene{Image(size), {}};
  Random land(seed);
  Random air(seed, 1);
  cv::Mat3f canvas(size.height, size.width);
  for (int y = 0; y < size.height; ++y) {
    canvas.row(y) =
        mix({74, 122, 200}, {186, 204, 226}, std::min(1.F, 2 * fraction(y, size.height)));
  }
  paint_ridge(canvas, 0.47F, 0.85F, land);
  paint_ridge(canvas, 0.54F, 0.55F, land);
  paint_ridge(canvas, 0.63F, 0.28F, land);
  if (smoke) scene.plume = paint_plume(canvas, air);
  paint_ridge(canvas, 0.79F, 0.05F, land);
  canvas.convertTo(as_mat(scene.image), CV_8U);
  return scene;
}

}  // namespace firesight
