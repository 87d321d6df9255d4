#include "nn/kernels/winograd.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include <cstring>
#endif

namespace firesight {

#ifdef __x86_64__
namespace {

#define FIRESIGHT_AVX2 __attribute__((target("avx2,fma")))
#define FIRESIGHT_INLINE FIRESIGHT_AVX2 __attribute__((always_inline)) inline

using Words = int16_t __attribute__((vector_size(32)));
using Ints = int32_t __attribute__((vector_size(32)));
using Floats = __m256;

// A tile of 4 x 4 output cells reads 6 x 6 input cells. In the transformed domain each of those 36
// points is a matrix product of its own: tiles x inputs, by inputs x outputs.
constexpr int64_t kTile = 4, kSide = 6, kPoints = kSide * kSide;
constexpr int64_t kGroup = 16;  // channels in one vector of words, or in two of sums
constexpr int64_t kRows = 6;    // tiles in one product: 12 sums stay in registers
constexpr int64_t kBlock = 30;  // tiles that are transformed together, and stay in the cache
constexpr float kLargestInput = 255 * 68;  // that the transform can make of bytes

/// Each transform along one axis, from `kIn` vectors `a` apart to `kOut` vectors `b` apart.
struct OfInput {
  static constexpr int kIn = 6, kOut = 6;
  FIRESIGHT_INLINE static void apply(const Words* x, int64_t a, Words* y, int64_t b) {
    const Words even = x[4 * a] - x[2 * a];
    const Words odd = x[3 * a] - x[a];
    const Words even4 = x[4 * a] - 4 * x[2 * a];
    const Words odd4 = x[3 * a] - 4 * x[a];
    y[0] = 4 * (x[0] - x[2 * a]) + even;
    y[b] = even4 + odd4;
    y[2 * b] = even4 - odd4;
    y[3 * b] = even + 2 * odd;
    y[4 * b] = even - 2 * odd;
    y[5 * b] = x[5 * a] - x[3 * a] - 4 * odd;
  }
};

struct OfFilter {
  static constexpr int kIn = 3, kOut = 6;
  FIRESIGHT_INLINE static void apply(const Floats* x, int64_t a, Floats* y, int64_t b) {
    const Floats ends = x[0] + x[2 * a];
    const Floats ends4 = x[0] + 4 * x[2 * a];
    y[0] = x[0] * (1.F / 4);
    y[b] = (ends + x[a]) * (-1.F / 6);
    y[2 * b] = (ends - x[a]) * (-1.F / 6);
    y[3 * b] = (ends4 + 2 * x[a]) * (1.F / 24);
    y[4 * b] = (ends4 - 2 * x[a]) * (1.F / 24);
    y[5 * b] = x[2 * a];
  }
};

struct OfSums {
  static constexpr int kIn = 6, kOut = 4;
  FIRESIGHT_INLINE static void apply(const Floats* x, int64_t a, Floats* y, int64_t b) {
    const Floats near_sum = x[a] + x[2 * a];
    const Floats near_gap = x[a] - x[2 * a];
    const Floats far_sum = x[3 * a] + x[4 * a];
    const Floats far_gap = x[3 * a] - x[4 * a];
    y[0] = x[0] + near_sum + far_sum;
    y[b] = near_gap + 2 * far_gap;
    y[2 * b] = near_sum + 4 * far_sum;
    y[3 * b] = near_gap + 8 * far_gap + x[5 * a];
  }
};

/// Along both axes of a square, whose results go `step` apart.
template <class Of, class Vector>
FIRESIGHT_INLINE void transform(const Vector* square, Vector* out, int64_t step = 1) {
  Vector half[Of::kOut * Of::kIn];
  for (int64_t i = 0; i < Of::kIn; ++i) Of::apply(square + i, Of::kIn, half + i, Of::kIn);
  for (int64_t i = 0; i < Of::kOut; ++i) {
    Of::apply(half + i * Of::kIn, 1, out + i * Of::kOut * step, step);
  }
}

template <class Vector>
Vector* vectors(const at::Tensor& tensor) {
  return static_cast<Vector*>(tensor.data_ptr());  // LibTorch aligns to 64 bytes
}

/// The transformed weights. The instruction multiplies pairs of words, so two inputs lie together.
struct Filters {
  Filters(const ConvSpec& spec, const Folded& folded)
      : in(spec.in),
        out(spec.out),
        words(at::empty({out / kGroup, kPoints, in / 2, kGroup, 2}, at::kShort)),
        scales(at::empty({out / 8, kPoints, 8}, at::kFloat)),
        bias(folded.bias.clone(at::MemoryFormat::Contiguous)) {
    const at::Tensor weight = folded.weight.contiguous();
    at::parallel_for(0, out / kGroup, 1, [&](int64_t begin, int64_t end) {
      const at::Tensor exact = at::empty({in, kPoints, 8}, at::kFloat);
      for (int64_t eight = 2 * begin; eight < 2 * end; ++eight) {
        pack(weight.const_data_ptr<float>() + eight * 8 * in * 9, eight, vectors<Floats>(exact));
      }
    });
  }

  /// Eight outputs. Each point gets the finest scale at which no input overflows a 32-bit sum.
  FIRESIGHT_AVX2 void pack(const float* weight, int64_t eight, Floats* exact) const {
    Floats total[kPoints] = {};
    Floats largest[kPoints] = {};
    for (int64_t i = 0; i < in; ++i) {
      Floats taps[9];
      for (int64_t tap = 0; tap < 9; ++tap) {
        const float* w = weight + i * 9 + tap;
        taps[tap] = Floats{w[0],       w[9 * in],  w[18 * in], w[27 * in],
                           w[36 * in], w[45 * in], w[54 * in], w[63 * in]};
      }
      transform<OfFilter>(taps, exact + i * kPoints);
      for (int64_t point = 0; point < kPoints; ++point) {
        const Floats size = _mm256_andnot_ps(_mm256_set1_ps(-0.F), exact[i * kPoints + point]);
        total[point] += size;
        largest[point] = _mm256_max_ps(largest[point], size);
      }
    }
    const float room = 0x1p31F / kLargestInput - static_cast<float>(in);  // rounding takes some
    for (int64_t point = 0; point < kPoints; ++point) {
      const Floats scale = _mm256_max_ps(total[point] / room, largest[point] / INT16_MAX) + 1e-30F;
      const Floats gain = 1 / scale;
      vectors<Floats>(scales)[eight * kPoints + point] = scale;
      Ints* pairs = vectors<Ints>(words) + (eight / 2 * kPoints + point) * in + eight % 2;
      for (int64_t i = 0; i < in; i += 2) {
        const __m256i first = _mm256_cvtps_epi32(exact[i * kPoints + point] * gain);
        const __m256i second = _mm256_cvtps_epi32(exact[(i + 1) * kPoints + point] * gain);
        pairs[i] = (Ints)_mm256_blend_epi16(first, _mm256_slli_epi32(second, 16), 0xAA);
      }
    }
  }

  int64_t in, out;
  at::Tensor words, scales, bias;
};

/// `kRows` tiles by `kGroup` outputs, into sums[tile][half of the group][point].
FIRESIGHT_INLINE void multiply(const int16_t* tiles, const Ints* weights, int64_t in, Ints* sums,
                               const char* next, int64_t step) {
  Ints own[kRows][2] = {};
  for (int64_t i = 0; i < in; i += 2, next += step) {
    __builtin_prefetch(next, 0, 2);
#pragma GCC unroll 6
    for (int64_t row = 0; row < kRows; ++row) {
      int32_t pair = 0;
      std::memcpy(&pair, tiles + row * in + i, sizeof pair);
#pragma GCC unroll 2
      for (int64_t half = 0; half < 2; ++half) {
        const __m256i products =
            _mm256_madd_epi16(_mm256_set1_epi32(pair), (__m256i)weights[i + half]);
        // This sum may wrap: the last pass has spare rows of any value, which nobody reads.
        own[row][half] = (Ints)_mm256_add_epi32((__m256i)own[row][half], products);
        asm("" : "+x"(own[row][half]));  // or GCC gathers the products first, and spills them
      }
    }
  }
#pragma GCC unroll 12
  for (int64_t i = 0; i < 2 * kRows; ++i) sums[i * kPoints] = own[i / 2][i % 2];
}

/// One thread's part of one convolution.
class Worker {
 public:
  Worker(const Filters& filters, const Activation& x, const Activation* residual,
         const Activation& y, bool relu)
      : filters_(filters),
        x_(x),
        residual_(residual),
        y_(y),
        relu_(relu),
        height_(x.height()),
        width_(x.width()),
        zeros_(filters.in, static_cast<uint8_t>(x.zero_point)),
        tiles_(at::empty({kPoints, kBlock, filters.in}, at::kShort)),
        sums_(at::empty({kBlock, 2, kPoints, 8}, at::kInt)) {}

  static int64_t tiles_along(int64_t cells) { return (cells + kTile - 1) / kTile; }

  FIRESIGHT_AVX2 void read(int64_t first, int64_t count) {
    first_ = first;
    count_ = count;
    const int64_t groups = filters_.in / kGroup;
    const auto* bytes = x_.values.const_data_ptr<uint8_t>();
    const auto zero = static_cast<int16_t>(x_.zero_point);
    auto* tiles = vectors<Words>(tiles_);
    for (int64_t tile = 0; tile < count; ++tile) {
      const Corner at = corner(tile);
      const uint8_t* cells[kPoints];
      for (int64_t point = 0; point < kPoints; ++point) {
        const int64_t index = cell(at, point / kSide - 1, point % kSide - 1);
        cells[point] = index < 0 ? zeros_.data() : bytes + index * groups * kGroup;
      }
      for (int64_t group = 0; group < groups; ++group) {
        Words square[kPoints];
        for (int64_t point = 0; point < kPoints; ++point) {
          const __m128i some = _mm_loadu_si128((const __m128i_u*)cells[point] + group);
          square[point] = (Words)_mm256_cvtepu8_epi16(some) - zero;
        }
        transform<OfInput>(square, tiles + tile * groups + group, kBlock * groups);
      }
    }
  }

  /// One group of outputs, for the tiles that were read.
  FIRESIGHT_AVX2 void write(int64_t group) {
    const int64_t in = filters_.in;
    const int64_t passes = (count_ + kRows - 1) / kRows;
    const int64_t step = (2 * static_cast<int64_t>(sizeof(Ints)) + passes - 1) / passes;
    const Ints* weights = vectors<Ints>(filters_.words) + group * kPoints * in;
    const auto* tiles = vectors<int16_t>(tiles_);
    auto* sums = vectors<Ints>(sums_);
    for (int64_t point = 0; point < kPoints; ++point, weights += in) {
      const auto* next = reinterpret_cast<const char*>(weights + in);  // is fetched meanwhile
      for (int64_t pass = 0; pass < passes; ++pass) {
        multiply(tiles + (point * kBlock + pass * kRows) * in, weights, in,
                 sums + pass * kRows * 2 * kPoints + point, next + pass * step * in / 2, step);
      }
    }
    for (int64_t tile = 0; tile < count_; ++tile) {
      finish(corner(tile), group, sums + tile * 2 * kPoints);
    }
  }

 private:
  struct Corner {
    int64_t image, top, left;
  };

  [[nodiscard]] Corner corner(int64_t tile) const {
    const auto [line, column] = std::ldiv(first_ + tile, tiles_along(width_));
    const auto [image, row] = std::ldiv(line, tiles_along(height_));
    return {image, row * kTile, column * kTile};
  }

  /// Its index in the maps, or -1 outside them.
  [[nodiscard]] int64_t cell(const Corner& at, int64_t down, int64_t right) const {
    const int64_t y = at.top + down;
    const int64_t x = at.left + right;
    return y < 0 || x < 0 || y >= height_ || x >= width_ ? -1
                                                         : (at.image * height_ + y) * width_ + x;
  }

  FIRESIGHT_AVX2 void finish(const Corner& at, int64_t group, const Ints* sums) const {
    Floats cells[2][kTile * kTile];
    Floats offsets[2];
    const auto gain = static_cast<float>(x_.scale / y_.scale);
    const auto zero = static_cast<float>(y_.zero_point);
    const Activation& added = residual_ != nullptr ? *residual_ : y_;
    const float added_gain = residual_ != nullptr ? static_cast<float>(added.scale / y_.scale) : 0;
    for (int64_t half = 0; half < 2; ++half) {
      const Floats* scales = vectors<Floats>(filters_.scales) + (2 * group + half) * kPoints;
      Floats square[kPoints];
      for (int64_t point = 0; point < kPoints; ++point) {
        square[point] = _mm256_cvtepi32_ps((__m256i)sums[half * kPoints + point]) * scales[point];
      }
      transform<OfSums>(square, cells[half]);
      offsets[half] =
          vectors<Floats>(filters_.bias)[2 * group + half] * static_cast<float>(1 / y_.scale) +
          (zero - added_gain * static_cast<float>(added.zero_point));
    }
    const Floats least = _mm256_set1_ps(relu_ ? zero : -INFINITY);
    const auto* others = vectors<uint8_t>(added.values);
    void* out = y_.values.data_ptr();
    const bool bytes = y_.quantised();
    for (int64_t i = 0; i < kTile * kTile; ++i) {
      const int64_t index = cell(at, i / kTile, i % kTile);
      for (int64_t half = 0; half < 2 && index >= 0; ++half) {
        const int64_t place = index * filters_.out + group * kGroup + half * 8;
        Floats value = cells[half][i] * gain + offsets[half];
        if (residual_ != nullptr) {
          const __m256i other = _mm256_cvtepu8_epi32(_mm_loadu_si64(others + place));
          value += _mm256_cvtepi32_ps(other) * added_gain;
        }
        value = _mm256_max_ps(least, value);
        if (bytes) {
          const __m256i whole = _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(255), value));
          const __m128i words =
              _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
          _mm_storeu_si64(static_cast<uint8_t*>(out) + place, _mm_packus_epi16(words, words));
        } else {
          _mm256_storeu_ps(static_cast<float*>(out) + place, value);
        }
      }
    }
  }

  const Filters& filters_;
  const Activation& x_;
  const Activation* residual_;
  const Activation& y_;
  bool relu_;
  int64_t height_, width_, first_ = 0, count_ = 0;
  std::vector<uint8_t> zeros_;
  at::Tensor tiles_, sums_;
};

Activation dense(const Activation& x) {
  return x.with(x.values.contiguous(at::MemoryFormat::ChannelsLast));
}

}  // namespace

Kernel winograd_kernel(const ConvSpec& spec, const Folded& folded,
                       const std::optional<Activation>& grid) {
  if (spec.kernel != 3 || spec.stride != 1 || spec.dilation != 1 || spec.in % kGroup != 0 ||
      spec.out % kGroup != 0 || spec.on_windows || __builtin_cpu_supports("avx2") == 0 ||
      __builtin_cpu_supports("fma") == 0) {
    return {};
  }
  return [filters = Filters(spec, folded), grid, relu = spec.relu](const Activation& given,
                                                                   const Activation* residual) {
    const Activation x = dense(given);
    const Activation added = residual != nullptr ? dense(*residual) : Activation{};
    const int64_t images = x.values.size(0);
    const Activation y =
        grid.value_or(Activation{})
            .with(at::empty({images, filters.out, x.height(), x.width()},
                            grid ? at::kByte : at::kFloat, at::MemoryFormat::ChannelsLast));
    const int64_t tiles = images * Worker::tiles_along(x.height()) * Worker::tiles_along(x.width());
    const int64_t groups = filters.out / kGroup;
    at::parallel_for(0, (tiles + kBlock - 1) / kBlock * groups, 1, [&](int64_t begin, int64_t end) {
      Worker worker(filters, x, residual != nullptr ? &added : nullptr, y, relu);
      for (int64_t job = begin; job < end; ++job) {
        const int64_t first = job / groups * kBlock;
        if (job == begin || job % groups == 0) worker.read(first, std::min(kBlock, tiles - first));
        worker.write(job % groups);
      }
    });
    return y;
  };
}
#else
Kernel winograd_kernel(const ConvSpec&, const Folded&, const std::optional<Activation>&) {
  return {};
}
#endif

}  // namespace firesight
