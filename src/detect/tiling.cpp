#include "firesight/detect/tiling.hpp"

#include <cmath>

#include "base/fail.hpp"

namespace firesight {
namespace {

constexpr double kOverlap = 0.2;
constexpr float kAgreement = 0.5F;
constexpr float kMostlyInside = 0.7F;

std::vector<int> tile_starts(int length, int side) {
  if (length <= side) return {0};
  const int64_t room = length - side;
  const double stride = std::max(1.0, std::floor(side * (1 - kOverlap)));
  const auto steps = static_cast<int64_t>(std::ceil(static_cast<double>(room) / stride));
  std::vector<int> starts;
  for (int64_t i = 0; i <= steps; ++i) starts.push_back(static_cast<int>(room * i / steps));
  return starts;
}

/// A plume, as far as it has been put together.
struct Plume {
  struct Piece {
    Box box, tile;
  };
  Detection whole;
  std::vector<Piece> pieces;

  [[nodiscard]] bool continues_in(const Plume& other) const {
    if (whole.label != other.whole.label || iou(whole.box, other.whole.box) == 0) return false;
    for (const Piece& a : pieces) {
      for (const Piece& b : other.pieces) {
        const Box seen = intersection(a.tile, b.tile);
        const float agreement = iou(intersection(a.box, seen), intersection(b.box, seen));
        if (a.tile != b.tile && agreement >= kAgreement) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool nests_with(const Plume& other) const {
    const Box& a = whole.box;
    const Box& b = other.whole.box;
    return whole.label == other.whole.label &&
           intersection(a, b).area() > kMostlyInside * std::min(a.area(), b.area());
  }

  void absorb(const Plume& other) {
    whole.box = hull(whole.box, other.whole.box);
    whole.score = std::max(whole.score, other.whole.score);
    pieces.insert(pieces.end(), other.pieces.begin(), other.pieces.end());
  }
};

std::vector<Plume> join(std::vector<Plume> parts, bool (Plume::*related)(const Plume&) const) {
  std::vector<Plume> joined;
  for (Plume& part : parts) {
    std::erase_if(joined, [&](const Plume& earlier) {
      if (!(part.*related)(earlier)) return false;
      part.absorb(earlier);
      return true;
    });
    joined.push_back(std::move(part));
  }
  return joined;
}

}  // namespace

std::vector<Tile> make_tiles(Size image, int side) {
  if (side <= 0) fail<UsageError>("a tile's side must be positive, not {}", side);
  const Size size{std::min(side, image.width), std::min(side, image.height)};
  std::vector<Tile> tiles;
  for (const int y : tile_starts(image.height, side)) {
    for (const int x : tile_starts(image.width, side)) tiles.push_back({x, y, size});
  }
  return tiles;
}

Detections merge_tiles(const std::vector<TileResult>& results) {
  std::vector<Plume> plumes;
  for (const auto& [tile, detections] : results) {
    const Box bounds = tile.bounds();
    for (Detection detection : detections) {
      detection.box = detection.box.shifted(bounds.x1, bounds.y1);
      plumes.push_back({detection, {{detection.box, bounds}}});
    }
  }
  plumes = join(join(std::move(plumes), &Plume::continues_in), &Plume::nests_with);
  Detections merged;
  for (const Plume& plume : plumes) merged.push_back(plume.whole);
  sort_by_score(merged);
  return merged;
}

}  // namespace firesight
