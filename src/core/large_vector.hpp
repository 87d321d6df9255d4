/// Room for tens of megabytes, where faulting them in page by page would cost more than filling
/// them.
#pragma once

#include <sys/mman.h>

#include <memory>

namespace firesight {

template <class Container>
void reserve_large(Container& values, size_t count) {
  constexpr size_t kHugePage = 2 << 20;
  values.reserve(count);
  void* start = values.data();
  size_t bytes = values.capacity() * sizeof(*values.data());
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // advice only
  }
}

}  // namespace firesight
