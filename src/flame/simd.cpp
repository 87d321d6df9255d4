#include "flame/simd.hpp"

#include <cstdlib>
#include <string_view>

namespace firesight::simd {

const Loops& loops() {
#ifdef __x86_64__
  static const Loops& chosen = []() -> const Loops& {
    const char* given = std::getenv("FIRESIGHT_SIMD");
    const std::string_view limit = given != nullptr ? given : "";
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl");
    if (limit == "baseline" || !avx2) return kBaseline;
    return limit == "avx2" || !avx512 ? kAvx2 : kAvx512;
  }();
  return chosen;
#else
  return kBaseline;
#endif
}

}  // namespace firesight::simd
