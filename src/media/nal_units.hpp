/// The units that a packet of H.264 or H.265 is made of.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace firesight {

class NalUnits {
 public:
  /// `extradata` is the container's header for the codec, which says how units are framed.
  NalUnits(bool h265, std::string_view extradata);

  /// Whether H.265 can be decoded from this packet on.
  [[nodiscard]] bool starts_h265(std::string_view packet) const;

  /// The packet with only those SEI messages that are whole and bear on the pixels, or nothing if
  /// it has no SEI. Cameras write malformed ones, which a strict decoder takes for damage.
  [[nodiscard]] std::optional<std::string> without_notes(std::string_view packet) const;

 private:
  struct Unit {
    size_t start;            ///< Of its length or start code.
    std::string_view bytes;  ///< Never empty.
  };

  [[nodiscard]] std::vector<Unit> split(std::string_view packet) const;
  [[nodiscard]] int type_of(const Unit& unit) const;
  [[nodiscard]] std::string framed(const std::string& unit) const;

  bool h265_;
  size_t length_bytes_ = 0;  ///< 0 where start codes part the units.
};

}  // namespace firesight
