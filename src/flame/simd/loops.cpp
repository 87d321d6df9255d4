// Built once for each instruction set, under the name FIRESIGHT_LOOPS and with Eigen's namespace
// renamed, so that the linker cannot mix up their code. For that reason it uses no other templates.
#include <Eigen/Core>

#include "flame/simd.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace firesight::simd {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A tile of kTile points by three vectors of support vectors stays in registers.
constexpr int64_t kWidth = EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double);
constexpr int64_t kPanel = 3 * kWidth;
constexpr int kTile = kWidth == 8 ? 8 : 4;
using Lanes = Eigen::Array<double, kWidth, 1>;

Eigen::Map<const Lanes, Eigen::AlignedMax> lanes(const double* row, int64_t part) {
  return Eigen::Map<const Lanes, Eigen::AlignedMax>(row + part * kWidth);
}

/// -gamma |x - v|^2 = 2 gamma x.v - gamma |v|^2 - gamma |x|^2, for one panel and `Count` points.
template <int Count>
[[gnu::flatten]] void add_tile(const double* panel, int64_t dimensions, const double* points,
                               const double* offsets, Lanes* totals) {
  Lanes exponents[Count][3];
#pragma GCC unroll 24
  for (int i = 0; i < Count * 3; ++i)
    exponents[i / 3][i % 3] = lanes(panel, i % 3) + offsets[i / 3];
  for (int64_t d = 0; d < dimensions; ++d) {
    const double* row = panel + (d + 1) * kPanel;
#pragma GCC unroll 24
    for (int i = 0; i < Count * 3; ++i) {
      exponents[i / 3][i % 3] += lanes(row, i % 3) * points[i / 3 * dimensions + d];
    }
  }
  const double* alpha = panel + (dimensions + 1) * kPanel;
#pragma GCC unroll 24
  for (int i = 0; i < Count * 3; ++i) {
    // Below -600 the products would be denormal, and slow.
    totals[i / 3] += exponents[i / 3][i % 3].min(0.0).max(-600.0).exp() * lanes(alpha, i % 3);
  }
}

template <class Number>
void sum(const Panels& panels, const Number* points, int64_t count, double* scratch, double* sums) {
  using Row = Eigen::Array<double, 1, Eigen::Dynamic>;
  const int64_t dimensions = panels.dimensions;
  double offsets[kBlock];
  Lanes totals[kBlock];
  for (int64_t i = 0; i < count; ++i) {
    Eigen::Map<Row> centred(scratch + i * dimensions, dimensions);
    centred = Eigen::Map<const Eigen::Array<Number, 1, Eigen::Dynamic>>(points + i * dimensions,
                                                                        dimensions)
                  .template cast<double>() -
              Eigen::Map<const Row>(panels.mean, dimensions);
    offsets[i] = -panels.gamma * centred.square().sum();
    totals[i].setZero();
  }
  for (int64_t p = 0; p < panels.count; ++p) {
    const double* panel = panels.data + p * (dimensions + 2) * kPanel;
    int64_t i = 0;
    for (; i + kTile <= count; i += kTile) {
      add_tile<kTile>(panel, dimensions, scratch + i * dimensions, offsets + i, totals + i);
    }
    for (; i < count; ++i)
      add_tile<1>(panel, dimensions, scratch + i * dimensions, offsets + i, totals + i);
  }
  for (int64_t i = 0; i < count; ++i) sums[i] = totals[i].sum() + 0 * offsets[i];
}

// The kernel is a product over the channels. So the terms are first summed along red and blue by
// their green value, and one matrix product then spreads them along green.
void colour_slab(const ColourTerms& terms, int64_t blue, double* scratch, double* sums) {
  const Eigen::Map<const Matrix> factors(terms.factors, 256, terms.levels);
  Eigen::Map<Matrix> by_green(scratch, 256, terms.levels);
  by_green.setZero();
  for (int64_t i = 0; i < terms.count; ++i) {
    const uint8_t* colour = terms.colours + 3 * i;
    by_green.row(colour[1]) += terms.alpha[i] * factors(colour[2], blue) * factors.row(colour[0]);
  }
  Eigen::Map<Matrix>(sums, terms.levels, terms.levels).noalias() = factors.transpose() * by_green;
}

#ifdef __AVX2__
/// Spreads four pixels over four words.
__m128i spreading(bool bgr) {
  return bgr ? _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1)
             : _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
}
#endif

#if defined(__AVX512BW__)
/// Gives how many pixels it has done. Gathers are slow, so it first asks `occupied`, which fits in
/// eight registers.
int64_t gather(const uint32_t* words, const uint32_t* occupied, const uint8_t* pixels,
               int64_t count, bool bgr, uint8_t* found) {
  using Words = uint32_t __attribute__((vector_size(64)));
  const __m512i quarters = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
  const __m512i spread = _mm512_broadcast_i32x4(spreading(bgr));
  __m512i cubes[8];
  for (int64_t i = 0; i < 8; ++i) cubes[i] = _mm512_loadu_si512(occupied + 16 * i);
  const auto has = [](Words values, int bit) {
    return _mm512_test_epi32_mask((__m512i)values, _mm512_set1_epi32(bit));
  };
  const auto bit_of = [&](__m512i word, Words index) {
    return has((Words)_mm512_rorv_epi32(word, (__m512i)index), 1);
  };
  int64_t done = 0;
  for (; done + 16 <= count; done += 16) {
    const __m512i packed = _mm512_maskz_loadu_epi32(0x0FFF, pixels + 3 * done);
    const auto colour =
        (Words)_mm512_shuffle_epi8(_mm512_permutexvar_epi32(quarters, packed), spread);
    const Words cube = (colour >> 4 & 0xF) | (colour >> 8 & 0xF0) | (colour >> 12 & 0xF00);
    const auto pick = [&](int i) {
      return _mm512_permutex2var_epi32(cubes[i], (__m512i)(cube >> 5), cubes[i + 1]);
    };
    const __m512i word = _mm512_mask_blend_epi32(
        has(cube, 2048), _mm512_mask_blend_epi32(has(cube, 1024), pick(0), pick(2)),
        _mm512_mask_blend_epi32(has(cube, 1024), pick(4), pick(6)));
    __mmask16 flame = bit_of(word, cube);
    if (flame != 0) {
      flame = bit_of(_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), flame,
                                                 (__m512i)(colour >> 5), words, 4),
                     colour);
    }
    _mm_storeu_si128(reinterpret_cast<__m128i*>(found + done), _mm_maskz_set1_epi8(flame, 1));
  }
  return done;
}
#elif defined(__AVX2__)
int64_t gather(const uint32_t* words, const uint32_t* /*occupied*/, const uint8_t* pixels,
               int64_t count, bool bgr, uint8_t* found) {
  using Words = uint32_t __attribute__((vector_size(32)));
  const __m256i spread = _mm256_broadcastsi128_si256(spreading(bgr));
  int64_t done = 0;
  for (; done + 10 <= count; done += 8) {  // the loads reach four bytes past the eight pixels
    const auto* first = reinterpret_cast<const __m128i*>(pixels + 3 * done);
    const auto* second = reinterpret_cast<const __m128i*>(pixels + 3 * done + 12);
    const auto colour = (Words)_mm256_shuffle_epi8(_mm256_loadu2_m128i(second, first), spread);
    const auto word = (Words)_mm256_i32gather_epi32(reinterpret_cast<const int*>(words),
                                                    (__m256i)(colour >> 5), 4);
    const auto bits = (__m256i)(word >> (colour & 31) & 1);
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1));
    _mm_storeu_si64(found + done, _mm_packs_epi16(shorts, shorts));
  }
  return done;
}
#else
int64_t gather(const uint32_t*, const uint32_t*, const uint8_t*, int64_t, bool, uint8_t*) {
  return 0;
}
#endif

void look_up(const uint32_t* words, const uint32_t* occupied, const uint8_t* pixels, int64_t count,
             bool bgr, uint8_t* found) {
  const int red = bgr ? 2 : 0;
  for (int64_t i = gather(words, occupied, pixels, count, bgr, found); i < count; ++i) {
    const uint8_t* pixel = pixels + 3 * i;
    const uint32_t colour = pixel[red] | pixel[1] << 8 | pixel[2 - red] << 16;
    found[i] = words[colour / 32] >> colour % 32 & 1;
  }
}

}  // namespace

const Loops FIRESIGHT_LOOPS{kPanel, sum<double>, sum<float>, colour_slab, look_up};

}  // namespace firesight::simd
