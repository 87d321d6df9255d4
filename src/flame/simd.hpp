/// The inner loops that gain from wide vectors. simd/loops.cpp is compiled once for each
/// instruction set, and one is chosen at run time. Only plain pointers cross this edge.
#pragma once

#include <cstddef>
#include <cstdint>

namespace firesight::simd {

inline constexpr int64_t kBlock = 64;  ///< Points in one call.

/// The support vectors, less their mean, in panels of `Loops::panel` of them. A panel's rows are
/// -gamma |v|^2, then 2 gamma v for each dimension, then alpha. The last is padded with zeros.
struct Panels {
  const double* data;  ///< On a 64-byte boundary.
  const double* mean;
  int64_t count, dimensions;
  double gamma;
};

/// A kernel sum over 8-bit colours, sampled at `levels` values of each channel.
struct ColourTerms {
  const uint8_t* colours;  ///< count x 3.
  const double* alpha;
  int64_t count;
  const double* factors;  ///< 256 x levels: the kernel along one channel.
  int64_t levels;
};

struct Loops {
  int64_t panel;
  /// K·alpha for up to kBlock points; NaN for one that is not finite. `scratch` holds a copy of
  /// them.
  void (*sum_doubles)(const Panels&, const double* points, int64_t count, double* scratch,
                      double* sums);
  void (*sum_floats)(const Panels&, const float* points, int64_t count, double* scratch,
                     double* sums);
  /// K·alpha as green x red, for one level of blue. `scratch` holds 256 x levels.
  void (*colour_slab)(const ColourTerms&, int64_t blue, double* scratch, double* sums);
  /// One row's bits from a ColourTable.
  void (*look_up)(const uint32_t* words, const uint32_t* occupied, const uint8_t* pixels,
                  int64_t count, bool bgr, uint8_t* found);
};

extern const Loops kBaseline, kAvx2, kAvx512;

/// The widest that the CPU has, or that FIRESIGHT_SIMD ("baseline" or "avx2") allows.
const Loops& loops();

}  // namespace firesight::simd
