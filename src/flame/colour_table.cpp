#include "firesight/flame/colour_table.hpp"

#include "flame/colour_grid.hpp"
#include "flame/simd.hpp"

namespace firesight {
namespace {

constexpr int64_t kWordsInSlab = 256 * 256 / 32;

}  // namespace

ColourTable::ColourTable(const KernelSum& sum, int threads)
    : words_(256 * kWordsInSlab), occupied_(16 * 16 * 16 / 32) {
  each_colour_slab(
      sum, 256, threads, [&, threshold = sum.threshold()](int64_t blue, const double* sums) {
        for (uint32_t& word : std::span(words_).subspan(blue * kWordsInSlab, kWordsInSlab)) {
          uint32_t bits = 0;
          for (int bit = 0; bit < 32; ++bit)
            bits |= static_cast<uint32_t>(*sums++ >= threshold) << bit;
          word = bits;
        }
      });
  for (uint32_t colour = 0; colour < 1U << 24; colour += 16) {
    const uint32_t cube = (colour >> 4 & 0xF) | (colour >> 8 & 0xF0) | (colour >> 12 & 0xF00);
    if ((words_[colour / 32] >> colour % 32 & 0xFFFF) != 0) occupied_[cube / 32] |= 1U << cube % 32;
  }
}

Mask ColourTable::mask(const ImageView& image, Channels channels) const {
  image.check();
  Mask result(image.size);
  for (int y = 0; y < image.size.height; ++y) {
    simd::loops().look_up(words_.data(), occupied_.data(), image.row(y), image.size.width,
                          channels == Channels::kBgr, result.row(y));
  }
  return result;
}

}  // namespace firesight
