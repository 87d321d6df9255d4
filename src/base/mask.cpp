#include "firesight/base/mask.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "base/fail.hpp"

namespace firesight {
namespace {

/// A stretch of set pixels in one row, and the run that it is known to be joined to.
struct Run {
  int y, begin, end, parent;
};

int root_of(std::vector<Run>& runs, int index) {
  while (runs[index].parent != index) index = runs[index].parent = runs[runs[index].parent].parent;
  return index;
}

std::vector<Run> joined_runs(const Mask& mask) {
  const int width = mask.size().width;
  std::vector<Run> runs;
  int above = 0;  // the first run of the last row that may still touch one of this row
  for (int y = 0; y < mask.size().height; ++y) {
    const uint8_t* row = mask.row(y);
    const auto next = [&](int from, int value) {
      const void* found = std::memchr(row + from, value, width - from);
      return found != nullptr ? static_cast<int>(static_cast<const uint8_t*>(found) - row) : width;
    };
    const auto first = static_cast<int>(runs.size());
    for (int begin = next(0, 1); begin < width; begin = next(runs.back().end, 1)) {
      const auto own = static_cast<int>(runs.size());
      runs.push_back({y, begin, next(begin, 0), own});
      while (above < first && runs[above].end < begin) ++above;
      for (int other = above; other < first && runs[other].begin <= runs[own].end; ++other) {
        const auto [low, high] = std::minmax({root_of(runs, own), root_of(runs, other)});
        runs[high].parent = low;
      }
    }
    above = first;
  }
  return runs;
}

}  // namespace

Mask::Mask(Size size) : size_(size) {
  check_image_size(size.width, size.height);
  bytes_ = std::make_shared_for_overwrite<uint8_t[]>(static_cast<size_t>(size.width) * size.height);
}

Mask Mask::from_picture(const ImageView& picture) {
  Mask mask(picture.size);
  for (int y = 0; y < picture.size.height; ++y) {
    const uint8_t* pixel = picture.row(y);
    for (int x = 0; x < picture.size.width; ++x, pixel += 3)
      mask.row(y)[x] = std::max({pixel[0], pixel[1], pixel[2]});
  }
  const int brightest = std::ranges::max(mask.bytes());
  for (uint8_t& level : mask.bytes()) level = 2 * level > brightest ? 1 : 0;
  return mask;
}

int64_t Mask::area() const { return std::accumulate(bytes().begin(), bytes().end(), 0); }

double Mask::area_ratio() const {
  return static_cast<double>(area()) / static_cast<double>(bytes().size());
}

int64_t shared_area(const Mask& a, const Mask& b) {
  if (a.size() != b.size()) fail<UsageError>("the masks differ in size");
  return std::inner_product(a.bytes().begin(), a.bytes().end(), b.bytes().begin(), 0);
}

double iou(const Mask& a, const Mask& b) {
  const int64_t shared = shared_area(a, b);
  return shared > 0
             ? static_cast<double>(shared) / static_cast<double>(a.area() + b.area() - shared)
             : 0;
}

std::vector<Region> find_regions(const Mask& mask) {
  std::vector<Run> runs = joined_runs(mask);
  std::vector<Region> regions;
  std::vector<int> region_of(runs.size());
  for (int i = 0; i < std::ssize(runs); ++i) {
    const auto [y, begin, end, parent] = runs[i];
    const Box box =
        Size{end - begin, 1}.bounds().shifted(static_cast<float>(begin), static_cast<float>(y));
    if (parent == i) regions.push_back({box, 0});
    region_of[i] = parent == i ? static_cast<int>(regions.size()) - 1 : region_of[parent];
    Region& region = regions[region_of[i]];
    region = {hull(region.box, box), region.area + end - begin};
  }
  std::ranges::stable_sort(regions, std::greater{}, &Region::area);
  return regions;
}

void tint(Image& image, const Mask& mask) {
  constexpr std::array kCyan{0, 255, 255};
  if (image.size() != mask.size()) fail<UsageError>("the mask and the image differ in size");
  uint8_t* pixel = image.row(0);
  for (const uint8_t set : mask.bytes()) {
    for (int c = 0; set != 0 && c < 3; ++c) pixel[c] = (pixel[c] + kCyan[c]) / 2;
    pixel += 3;
  }
}

}  // namespace firesight
