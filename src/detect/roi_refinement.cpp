#include "firesight/detect/roi_refinement.hpp"

#include "base/float_image.hpp"
#include "firesight/detect/change.hpp"
#include "firesight/detect/tiling.hpp"

namespace firesight {
namespace {

using Eigen::Index;

constexpr int kWindow = 128;
constexpr int kAcross = 3, kDown = 2;
constexpr int kCell = 4;  // pixels of the frame along a cell of the map of spots

/// A small plume is a lone blob of change. Clouds, trees and water change all around.
std::vector<Tile> spots(const ImageView& change, Size frame) {
  const FloatImage rise = halved(brightness(change)) - kNoChange;
  const FloatImage surround = box_mean(rise, 5);
  FloatImage strength =
      (blurred(rise) - surround).abs() / (box_mean((rise - surround).abs(), 12) + 0.7F);
  std::vector<Tile> windows;
  for (int i = 0; i < kAcross * kDown; ++i) {
    Index row = 0;
    Index column = 0;
    strength.maxCoeff(&row, &column);
    const auto start = [](Index cell, int length) {
      return std::clamp(static_cast<int>(cell) * kCell - kWindow / 2, 0, length - kWindow) & ~1;
    };
    windows.push_back({start(column, frame.width), start(row, frame.height), {kWindow, kWindow}});
    constexpr Index kCovered = kWindow / kCell / 3;
    const Index top = std::max<Index>(0, row - kCovered);
    const Index left = std::max<Index>(0, column - kCovered);
    strength.block(top, left, std::min(row + kCovered + 1, strength.rows()) - top,
                   std::min(column + kCovered + 1, strength.cols()) - left) = -1;
  }
  return windows;
}

/// Of an image at 1 / `shrink` of the frame's size.
Image mosaic(const ImageView& image, const std::vector<Tile>& windows, int shrink) {
  const int side = kWindow / shrink;
  Image result(Size{kAcross * side, kDown * side});
  for (int i = 0; i < std::ssize(windows); ++i) {
    const ImageView part = image.crop(windows[i].x / shrink, windows[i].y / shrink, {side, side});
    for (int y = 0; y < side; ++y) {
      std::copy_n(part.row(y), 3 * side,
                  result.row(i / kAcross * side + y) + Index{3} * side * (i % kAcross));
    }
  }
  return result;
}

}  // namespace

Size size_with_reference(const Detector& detector, Size frame) {
  const Size input = detector.input_size(frame);
  if (!detector.info().takes_reference || 3 * frame.width < 4 * input.width) return input;
  // Resizing by a little would cost more than it saves.
  return 3 * frame.width <= 8 * input.width ? frame : Size{2 * input.width, 2 * input.height};
}

Detections refine_regions(Detections known, const ImageView& frame, const ImageView& change,
                          const ChangeSearch& search) {
  if (std::min(frame.size.width, frame.size.height) < kWindow) return known;
  const std::vector<Tile> windows = spots(change, frame.size);
  for (Detection found : search(mosaic(frame, windows, 1), mosaic(change, windows, 2))) {
    const int column =
        std::min(static_cast<int>(found.box.x1 + found.box.x2) / 2 / kWindow, kAcross - 1);
    const int row =
        std::min(static_cast<int>(found.box.y1 + found.box.y2) / 2 / kWindow, kDown - 1);
    const Tile& window = windows[row * kAcross + column];
    found.box = found.box.shifted(static_cast<float>(window.x - column * kWindow),
                                  static_cast<float>(window.y - row * kWindow));
    // What is large, or is cut by the window, is for the whole frame's search to judge.
    const Box box = intersection(found.box, window.bounds());
    if (std::max(found.box.width(), found.box.height()) > 0.4F * kWindow ||
        box.area() < 0.8F * found.box.area())
      continue;
    found.box = box;
    const auto same = [&](const Detection& other) {
      return other.label == found.label &&
             intersection(other.box, box).area() > 0.4F * std::min(other.box.area(), box.area());
    };
    if (std::ranges::any_of(known, [&](const Detection& other) {
          return same(other) && other.score >= found.score;
        }))
      continue;
    std::erase_if(known, same);
    known.push_back(found);
  }
  sort_by_score(known);
  return known;
}

}  // namespace firesight
