/// Room for tens of megabytes, where faulting them in page by page would cost more than filling
/// them.
#pragma once

#include <sys/mman.h>

#include <memory>

namespace firesight {

/// For memory that nothing has touched yet.
inline void ask_for_huge_pages(void* start, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // advice only
  }
}

template <class Container>
void reserve_large(Container& values, size_t count) {
  values.reserve(count);
  ask_for_huge_pages(values.data(), values.capacity() * sizeof(*values.data()));
}

}  // namespace firesight
