/// Made-up camera frames, and a detector of the red squares on them.
#pragma once

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

#include "firesight/detector.hpp"

namespace made {

using firesight::Image;

inline constexpr firesight::Size kSize{160, 120};
inline constexpr firesight::Box kFire{60, 40, 80, 60};

/// Gives each value from its place, its colour and the value that it had.
inline Image painted(const Image& before, const std::function<int(int, int, int, int)>& paint) {
  Image image(before.view());
  for (int y = 0; y < image.size().height; ++y) {
    for (int i = 0; i < 3 * image.size().width; ++i)
      image.row(y)[i] = std::clamp(paint(i / 3, y, i % 3, image.row(y)[i]), 0, 255);
  }
  return image;
}

/// Squares of random colours, without grain. `pan` turns the camera by so many pixels.
inline Image ground(unsigned view, int pan = 0, int scale = 1) {
  std::mt19937 random(view);
  std::vector<int> levels(size_t{3} * 64 * 64);
  for (int& level : levels) level = 90 + static_cast<int>(random() % 80);
  Image image(firesight::Size{kSize.width * scale, kSize.height * scale});
  std::fill_n(image.row(0), image.stride() * image.size().height, 0);
  return painted(image, [&](int x, int y, int colour, int) {
    return levels[(y / scale / 6 * 64 + (x / scale + pan) / 6 % 64) * 3 + colour];
  });
}

inline Image with_grain(const Image& image, unsigned number) {
  std::mt19937 random(number);
  return painted(image,
                 [&](int, int, int, int v) { return v + static_cast<int>(random() % 9) - 4; });
}

inline Image with_fire(const Image& image) {
  const int scale = image.size().width / kSize.width;
  return painted(image, [&](int x, int y, int colour, int value) {
    const bool inside = x / scale >= 60 && x / scale < 80 && y / scale >= 40 && y / scale < 60;
    return !inside ? value : colour == 0 ? 255 : 0;
  });
}

inline Image frame(unsigned view, unsigned number, bool fire = false) {
  const Image image = with_grain(ground(view), number);
  return fire ? with_fire(image) : image;
}

struct RedSquares final : firesight::Detector {
  RedSquares() : Detector({{"smoke"}, {1}, 0.5F, 1}) {}

  [[nodiscard]] firesight::Detections predict(const Query& query) const override {
    const int scale = query.image.size.width / kSize.width;
    const uint8_t* pixel = query.image.row(50 * scale) + ptrdiff_t{3} * 70 * scale;
    if (pixel[0] < 200 || pixel[1] > 70) return {};
    return {{kFire.scaled(static_cast<float>(scale), static_cast<float>(scale)), 0.6F}};
  }
};

}  // namespace made
