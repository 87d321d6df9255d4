#include "firesight/detector.hpp"

#include "base/fail.hpp"
#include "firesight/detect/tiling.hpp"

namespace firesight {
namespace {

constexpr int kMinTile = 128;

}  // namespace

void DetectOptions::check() const {
  if (threshold) check_range("threshold", *threshold, 0, 1);
  if (tile != 0 && tile < kMinTile) {
    fail<UsageError>("tile must be 0 (off) or at least {} pixels, not {}", kMinTile, tile);
  }
  if (threads < 0) fail<UsageError>("threads must not be negative, but is {}", threads);
  if (reference) reference->check();
}

Detections Detector::detect(const ImageView& image, const DetectOptions& options) const {
  options.check();
  image.check();
  if (options.reference && options.reference->size != image.size) {
    const Size other = options.reference->size;
    fail<UsageError>("the reference frame is {} x {} pixels, but the image is {} x {}", other.width,
                     other.height, image.size.width, image.size.height);
  }
  const Query whole{image, options.reference, options.threshold.value_or(info_.threshold),
                    options.threads > 0 ? options.threads : info_.threads};
  if (options.tile == 0 || options.tile >= std::max(image.size.width, image.size.height)) {
    return predict(whole);
  }

  // The whole frame counts as one more tile: it sees the plumes that are too large for the others.
  std::vector<Tile> tiles = make_tiles(image.size, options.tile);
  tiles.push_back({0, 0, image.size});
  std::vector<TileResult> results;
  for (const Tile& tile : tiles) {
    if (options.progress) options.progress({"detect", std::ssize(results), std::ssize(tiles), {}});
    Query part = whole;
    part.image = image.crop(tile.x, tile.y, tile.size);
    if (part.reference) part.reference = part.reference->crop(tile.x, tile.y, tile.size);
    results.push_back({tile, predict(part)});
  }
  return merge_tiles(results);
}

}  // namespace firesight
