#include "nn/kernels/attention_kernel.hpp"

#include "nn/kernels/onednn.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#include <span>
#endif

namespace firesight {

#ifdef __x86_64__
namespace {

#define FIRESIGHT_BF16 __attribute__((target("avx512f,avx512bw,avx512bf16")))

// Each lane of a vector is one query, so the softmax needs no sum across lanes. The instruction
// multiplies pairs of bf16, so every operand is laid out in 32-bit pairs along the summed axis.
using Bf16Pair = uint32_t;
constexpr int64_t kDepth = 32;      // of a head
constexpr int64_t kQueries = 32;    // two vectors
constexpr int64_t kQueryRows = 8;   // of one product: 16 sums stay in registers
constexpr __mmask16 kAll = 0xFFFF;  // the masked forms avoid GCC 12's false "uninitialized" alarms

/// out[row][query] = sum over i of rows[row][i] . lanes[i][query], for kQueryRows rows.
FIRESIGHT_BF16 void multiply(const Bf16Pair* rows, const Bf16Pair* lanes, int64_t pairs,
                             float* out) {
  __m512 sums[kQueryRows][2] = {};
  for (int64_t i = 0; i < pairs; ++i) {
    const auto left = (__m512bh)_mm512_loadu_si512(lanes + i * kQueries);
    const auto right = (__m512bh)_mm512_loadu_si512(lanes + i * kQueries + 16);
#pragma GCC unroll 8
    for (int64_t row = 0; row < kQueryRows; ++row) {
      const auto pair = (__m512bh)_mm512_set1_epi32(static_cast<int>(rows[row * pairs + i]));
      sums[row][0] = _mm512_dpbf16_ps(sums[row][0], left, pair);
      sums[row][1] = _mm512_dpbf16_ps(sums[row][1], right, pair);
    }
  }
#pragma GCC unroll 8
  for (int64_t row = 0; row < kQueryRows; ++row) {
    _mm512_storeu_ps(out + row * kQueries, sums[row][0]);
    _mm512_storeu_ps(out + row * kQueries + 16, sums[row][1]);
  }
}

/// 2^x for x <= 0, to about 1e-4: finer than the bf16 that it is rounded to.
FIRESIGHT_BF16 __m512 exp2(__m512 x) {
  x = _mm512_maskz_max_ps(kAll, _mm512_set1_ps(-100), x);  // lets NaN through
  const __m512 rest = x - _mm512_maskz_roundscale_ps(kAll, x, _MM_FROUND_TO_NEG_INF);
  const __m512 power = ((0.078024F * rest + 0.226067F) * rest + 0.695834F) * rest + 0.999925F;
  return _mm512_maskz_scalef_ps(kAll, power, x);
}

/// From scores[key][query] to weights[pair of keys][query], and each query's sum of them.
FIRESIGHT_BF16 void weigh(const float* scores, int64_t keys, Bf16Pair* weights, float* totals) {
  constexpr float kScale = 0.25503486F;  // log2(e) / sqrt(32)
  const __m512i interleave =
      _mm512_set_epi16(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8, 23, 7, 22, 6,
                       21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
  for (int64_t lane = 0; lane < kQueries; lane += 16) {
    const float* column = scores + lane;
    __m512 top[2] = {_mm512_loadu_ps(column), _mm512_loadu_ps(column)};
    for (int64_t key = 0; key < keys; key += 2) {
      top[0] = _mm512_maskz_max_ps(kAll, top[0], _mm512_loadu_ps(column + key * kQueries));
      top[1] = _mm512_maskz_max_ps(kAll, top[1], _mm512_loadu_ps(column + (key + 1) * kQueries));
    }
    const __m512 shift = _mm512_maskz_max_ps(kAll, top[0], top[1]) * kScale;
    __m512 total = {};
    for (int64_t key = 0; key < keys; key += 2) {
      const __m512 even = exp2(_mm512_loadu_ps(column + key * kQueries) * kScale - shift);
      const __m512 odd = exp2(_mm512_loadu_ps(column + (key + 1) * kQueries) * kScale - shift);
      total += even + odd;
      const auto halves = (__m512i)_mm512_cvtne2ps_pbh(odd, even);
      _mm512_storeu_si512(weights + key / 2 * kQueries + lane,
                          _mm512_permutexvar_epi16(interleave, halves));
    }
    _mm512_storeu_ps(totals + lane, total);
  }
}

/// Zeros that start on a cache line: a vector that straddles two takes twice as long to load.
template <class T>
class Aligned : public std::span<T> {
 public:
  explicit Aligned(size_t count)
      : owner_(at::zeros({static_cast<int64_t>(count * sizeof(T))}, at::kByte)) {
    std::span<T>::operator=({static_cast<T*>(owner_.data_ptr()), count});
  }

 private:
  at::Tensor owner_;
};

/// One head's L x 32 numbers.
struct Head {
  uint16_t* first;
  int64_t rows, stride;

  Head(const at::Tensor& all, int64_t index)
      : first(static_cast<uint16_t*>(all.data_ptr()) + index / all.size(1) * all.stride(0) +
              index % all.size(1) * all.stride(1)),
        rows(all.size(2)),
        stride(all.stride(2)) {}
  [[nodiscard]] uint16_t* row(int64_t index) const { return first + index * stride; }
};

/// A head's keys and values, packed once for all its queries.
class PackedHead {
 public:
  explicit PackedHead(int64_t keys)
      : padded_((keys + kQueryRows - 1) / kQueryRows * kQueryRows),
        keys_(padded_ * kDepth / 2),
        values_(keys_.size()),
        weights_(padded_ / 2 * kQueries),
        scores_(padded_ * kQueries) {}

  void pack(const Head& k, const Head& v) {
    count_ = k.rows;
    for (int64_t key = 0; key < count_; ++key) {
      std::memcpy(&keys_[key * kDepth / 2], k.row(key), kDepth * sizeof(uint16_t));
    }
    for (int64_t key = 0; key < count_; key += 2) {
      const uint16_t* even = v.row(key);
      const uint16_t* odd = v.row(std::min(key + 1, count_ - 1));
      for (int64_t d = 0; d < kDepth; ++d)
        values_[(d * padded_ + key) / 2] = even[d] | Bf16Pair{odd[d]} << 16;
    }
  }

  /// The kQueries rows of `out` from `first`.
  FIRESIGHT_BF16 void attend(const Head& q, int64_t first, const Head& out) {
    const int64_t count = std::min(kQueries, q.rows - first);
    alignas(64) std::array<Bf16Pair, kDepth / 2 * kQueries> lanes{};
    for (int64_t query = 0; query < count; ++query) {
      for (int64_t i = 0; i < kDepth / 2; ++i) {
        std::memcpy(&lanes[i * kQueries + query], q.row(first + query) + 2 * i, sizeof(Bf16Pair));
      }
    }
    for (int64_t key = 0; key < padded_; key += kQueryRows) {
      multiply(&keys_[key * kDepth / 2], lanes.data(), kDepth / 2, &scores_[key * kQueries]);
    }
    std::fill(scores_.begin() + count_ * kQueries, scores_.end(), -1e30F);
    alignas(64) std::array<float, kQueries> totals;
    weigh(scores_.data(), padded_, weights_.data(), totals.data());
    alignas(64) std::array<float, kDepth * kQueries> mixed;
    for (int64_t d = 0; d < kDepth; d += kQueryRows) {
      multiply(&values_[d * padded_ / 2], weights_.data(), padded_ / 2, &mixed[d * kQueries]);
    }
    for (int64_t query = 0; query < count; ++query) {
      const float scale = 1 / totals[query];
      for (int64_t d = 0; d < kDepth; ++d) {
        out.row(first + query)[d] = at::BFloat16(mixed[d * kQueries + query] * scale).x;
      }
    }
  }

 private:
  int64_t padded_, count_ = 0;
  Aligned<Bf16Pair> keys_, values_, weights_;
  Aligned<float> scores_;
};

at::Tensor attend_bf16(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v) {
  const at::Tensor out =
      at::empty({q.size(0), q.size(2), q.size(1), kDepth}, q.options()).transpose(1, 2);
  const int64_t blocks = (q.size(2) + kQueries - 1) / kQueries;
  at::parallel_for(0, q.size(0) * q.size(1) * blocks, 1, [&](int64_t begin, int64_t end) {
    PackedHead packed(k.size(2));
    for (int64_t job = begin; job < end; ++job) {
      const int64_t head = job / blocks;
      if (job == begin || job % blocks == 0) packed.pack({k, head}, {v, head});
      packed.attend({q, head}, job % blocks * kQueries, {out, head});
    }
  });
  return out;
}

}  // namespace
#endif

at::Tensor attend(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v,
                  const at::Tensor& real) {
#ifdef __x86_64__
  const bool dense = q.stride(3) == 1 && k.stride(3) == 1 && v.stride(3) == 1;
  if (q.is_cpu() && q.scalar_type() == at::kBFloat16 && q.size(3) == kDepth && dense &&
      !real.defined() && !c10::GradMode::is_enabled() && onednn::has_bf16()) {
    return attend_bf16(q, k, v);
  }
#endif
  return at::scaled_dot_product_attention(q, k, v,
                                          real.defined() ? std::optional(real) : std::nullopt);
}

}  // namespace firesight
