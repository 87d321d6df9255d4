/// Cutting a large frame into tiles, and putting their boxes together again.
///
/// `make_tiles` throws UsageError unless `side` is positive. Any thread may call these functions.
#pragma once

#include <vector>

#include "firesight/base/box.hpp"
#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct Tile {
  int x = 0, y = 0;
  Size size;

  [[nodiscard]] Box bounds() const {
    return size.bounds().shifted(static_cast<float>(x), static_cast<float>(y));
  }
};

/// Equal tiles, at most `side` pixels a side, that cover the image. Neighbours overlap by at least
/// a fifth.
FIRESIGHT_API std::vector<Tile> make_tiles(Size image, int side);

struct TileResult {
  Tile tile;
  Detections detections;  ///< In pixels of the tile.
};

/// One box a plume, in pixels of the image. Boxes of one class from different tiles become one
/// when they agree (IoU >= 0.5) inside the region that both tiles saw, so the pieces of a plume
/// that seams cut are joined; then a box mostly inside another is joined to it. A joined box is the
/// hull of its parts and has their best score.
FIRESIGHT_API Detections merge_tiles(const std::vector<TileResult>& results);

}  // namespace firesight
