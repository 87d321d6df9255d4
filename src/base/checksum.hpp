#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <string>
#include <string_view>

namespace firesight {

/// CRC-32 of all the bytes added so far.
class Checksum {
 public:
  void add(std::string_view bytes) {
    if (bytes.empty()) return;  // zlib takes a null pointer as an order to start again
    crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  [[nodiscard]] std::string text() const { return fmt::format("{:08x}", crc_); }

 private:
  uLong crc_ = 0;
};

}  // namespace firesight
