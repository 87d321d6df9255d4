#include "firesight/annotation.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "flame/colour_contrast.hpp"

namespace firesight {
namespace {

constexpr int64_t kMarksOfAKind = 1500;
constexpr int kLeastDominance = 60;  // of a stroke's own channel over the other two
constexpr int kLeastChange = 40;     // from the frame's pixel

/// The vote of the three nearest marked colours. At equal distance, flame is nearer.
class Neighbours {
 public:
  Neighbours(const std::vector<Colour>& flame, const std::vector<Colour>& background) {
    for (const auto* kind : {&flame, &background}) {
      for (const int64_t i : Random(0).choose(kMarksOfAKind, std::ssize(*kind))) {
        for (int c = 0; c < 3; ++c) channels_[c].push_back((*kind)[i][c]);
        odd_.push_back(kind == &flame ? 0 : 1);
      }
    }
    keys_.resize(odd_.size());
    votes_ = std::min(flame.size(), background.size()) < 2 ? 1 : 3;  // one mark cannot win of three
  }

  bool is_flame(const uint8_t* pixel) {
    std::array<float, 3> own{};
    std::copy_n(pixel, 3, own.begin());
    for (size_t i = 0; i < keys_.size(); ++i) {
      const auto square = [&](int c) {
        return (channels_[c][i] - own[c]) * (channels_[c][i] - own[c]);
      };
      keys_[i] = static_cast<int>(2 * (square(0) + square(1) + square(2))) + odd_[i];
    }
    std::partial_sort(keys_.begin(), keys_.begin() + votes_, keys_.end());
    return 2 * std::count_if(keys_.begin(), keys_.begin() + votes_,
                             [](int key) { return key % 2 == 0; }) >
           votes_;
  }

 private:
  std::array<std::vector<float>, 3> channels_;
  std::vector<int> odd_, keys_;  ///< A key is twice the squared distance, plus 1 for background.
  int votes_;
};

/// The pixels along one axis whose centres lie from `low` to `high`.
std::pair<int, int> covered(double low, double high, int length) {
  if (std::isnan(low) || std::isnan(high)) fail<UsageError>("a mark's place is not a number");
  const auto edge = [&](double at) {
    return static_cast<int>(std::clamp<double>(std::ceil(at - 0.5), 0, length));
  };
  return {edge(low), edge(high)};
}

}  // namespace

Scribbles::Scribbles(const ImageView& frame)
    : frame_(frame), flame_(frame.size), background_(frame.size) {
  frame.check();
  std::ranges::fill(flame_.bytes(), 0);
  std::ranges::fill(background_.bytes(), 0);
}

void Scribbles::mark(int x, int y, bool flame) {
  flame_.row(y)[x] = flame ? 1 : 0;
  background_.row(y)[x] = flame ? 0 : 1;
}

void Scribbles::add_box(const Box& box, bool flame) {
  const auto [left, right] = covered(box.x1, box.x2, frame_.size.width);
  const auto [top, bottom] = covered(box.y1, box.y2, frame_.size.height);
  if (left >= right || top >= bottom) {
    fail<UsageError>(
        "the rectangle from ({:g}, {:g}) to ({:g}, {:g}) covers no pixel of the {} x {} frame",
        box.x1, box.y1, box.x2, box.y2, frame_.size.width, frame_.size.height);
  }
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) mark(x, y, flame);
  }
}

void Scribbles::add_stroke(const std::vector<std::array<float, 2>>& points, bool flame,
                           float radius) {
  check_range("radius", radius, 0.75, 1e4);
  for (size_t i = 0; i < points.size(); ++i) {
    const auto [x0, y0] = points[i > 0 ? i - 1 : 0];
    const auto [x1, y1] = points[i];
    const auto [left, right] =
        covered(std::min(x1, x0) - radius, std::max(x1, x0) + radius + 1, frame_.size.width);
    const auto [top, bottom] =
        covered(std::min(y1, y0) - radius, std::max(y1, y0) + radius + 1, frame_.size.height);
    const double dx = x1 - x0;
    const double dy = y1 - y0;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const double u = x + 0.5 - x0;
        const double v = y + 0.5 - y0;
        const double along = std::clamp((u * dx + v * dy) / (dx * dx + dy * dy + 1e-12), 0.0, 1.0);
        if (std::hypot(u - along * dx, v - along * dy) <= radius) mark(x, y, flame);
      }
    }
  }
}

void Scribbles::add_picture(const ImageView& picture) {
  picture.check();
  if (picture.size != frame_.size) {
    fail<UsageError>("the scribbles are {} x {} pixels, but the frame is {} x {}",
                     picture.size.width, picture.size.height, frame_.size.width,
                     frame_.size.height);
  }
  for (int y = 0; y < picture.size.height; ++y) {
    const uint8_t* drawn = picture.row(y);
    const uint8_t* under = frame_.row(y);
    for (int x = 0; x < picture.size.width; ++x, drawn += 3, under += 3) {
      const auto change = [&](int c) { return std::abs(drawn[c] - under[c]); };
      if (std::max({change(0), change(1), change(2)}) < kLeastChange) continue;
      if (drawn[1] - std::max(drawn[0], drawn[2]) >= kLeastDominance) mark(x, y, true);
      if (drawn[2] - std::max(drawn[0], drawn[1]) >= kLeastDominance) mark(x, y, false);
    }
  }
}

Mask Scribbles::label() const {
  const std::vector<Colour> flame = SplitColours(frame_, flame_).flame;
  const std::vector<Colour> background = SplitColours(frame_, background_).flame;
  if (flame.empty() || background.empty()) {
    fail<UsageError>("no {} is marked; in a picture, flame is green and background blue",
                     flame.empty() ? "flame" : "background");
  }
  Neighbours neighbours(flame, background);
  std::vector<bool> known(1 << 24);
  std::vector<bool> verdict(1 << 24);
  Mask mask(frame_.size);
  for (int y = 0; y < frame_.size.height; ++y) {
    const uint8_t* pixel = frame_.row(y);
    for (int x = 0; x < frame_.size.width; ++x, pixel += 3) {
      const int colour = pixel[0] | pixel[1] << 8 | pixel[2] << 16;
      if (!known[colour]) verdict[colour] = neighbours.is_flame(pixel);
      known[colour] = true;
      mask.row(y)[x] =
          flame_.row(y)[x] != 0 || (verdict[colour] && background_.row(y)[x] == 0) ? 1 : 0;
    }
  }
  return mask;
}

}  // namespace firesight
