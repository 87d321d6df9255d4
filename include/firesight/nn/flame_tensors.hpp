/// The SVDD decision and the colour table on DLPack tensors, on whichever device they lie. Link
/// `firesight::nn`. Each call runs on the current stream, calls its input's deleter, and gives a
/// tensor on the same device whose deleter the caller must call.
///
/// A tensor of the wrong type or shape, or a point that is not finite, throws UsageError.
#pragma once

#include <memory>

#include "firesight/flame/colour_table.hpp"

struct DLManagedTensor;

namespace firesight {

/// From N x D floats to N doubles, in blocks of bounded memory.
FIRESIGHT_API DLManagedTensor* decision(const KernelSum& sum, DLManagedTensor* points);

/// A colour table that copies itself to each device on first use. Threads may share one.
class FIRESIGHT_API DeviceTable {
 public:
  explicit DeviceTable(const ColourTable& table);
  ~DeviceTable();

  /// From bytes of any shape that ends in 3, to booleans of that shape without it.
  [[nodiscard]] DLManagedTensor* mask(DLManagedTensor* pixels,
                                      Channels channels = Channels::kRgb) const;

 private:
  struct Copies;
  std::unique_ptr<Copies> copies_;
};

}  // namespace firesight
