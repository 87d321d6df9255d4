// The syntax is that of ITU-T H.264 and H.265, sections 7.3.1 and Annexes B and D.
#include "media/nal_units.hpp"

#include <algorithm>
#include <cstdint>

namespace firesight {
namespace {

constexpr std::string_view kStartCode("\0\0\1", 3), kEscape("\0\0\3", 3);

std::string unescaped(std::string_view bytes) {
  std::string plain;
  for (size_t at = 0; (at = bytes.find(kEscape)) != bytes.npos; bytes.remove_prefix(at + 3))
    plain += bytes.substr(0, at + 2);
  return plain.append(bytes);
}

std::string escaped(std::string_view plain) {
  std::string bytes;
  for (const char c : plain) {
    if (static_cast<uint8_t>(c) <= 3 && bytes.ends_with(kEscape.substr(0, 2))) bytes += '\3';
    bytes += c;
  }
  return bytes;
}

bool bears_on_pixels(size_t type, std::string_view payload) {
  constexpr size_t kUserData = 5, kRecoveryPoint = 6, kTransferCharacteristics = 147;
  constexpr size_t kUuidBytes = 16;
  // The decoder makes up for faults of old x264 versions, which it knows by their note.
  if (type == kUserData) return payload.find("x264 - core") == kUuidBytes;
  // It starts with a count of frames, which cannot have 16 leading zeros.
  if (type == kRecoveryPoint) return payload.find_first_not_of('\0') < 2;
  return type == kTransferCharacteristics && !payload.empty();
}

/// Of the messages in an SEI unit, those that are whole and needed.
std::string needed_messages(std::string_view messages) {
  std::string kept;
  for (size_t at = 0; at + 2 < messages.size();) {
    const size_t start = at;
    const auto number = [&] {
      size_t value = 0;
      for (uint8_t byte = 0xFF; byte == 0xFF && at < messages.size(); value += byte)
        byte = static_cast<uint8_t>(messages[at++]);
      return value;
    };
    const size_t type = number();
    const size_t size = number();
    if (size > messages.size() - at) break;
    if (bears_on_pixels(type, messages.substr(at, size)))
      kept += messages.substr(start, at + size - start);
    at += size;
  }
  return kept;
}

}  // namespace

NalUnits::NalUnits(bool h265, std::string_view extradata) : h265_(h265) {
  const size_t place = h265 ? 21 : 4;
  const bool start_codes = extradata.starts_with(kEscape.substr(0, 2));
  if (extradata.size() > place && !start_codes) length_bytes_ = (extradata[place] & 3U) + 1;
}

std::vector<NalUnits::Unit> NalUnits::split(std::string_view packet) const {
  std::vector<Unit> units;
  size_t at = length_bytes_ > 0 ? 0 : std::min(packet.find(kStartCode), packet.size());
  const size_t prefix = length_bytes_ > 0 ? length_bytes_ : kStartCode.size();
  while (at + prefix < packet.size()) {
    const std::string_view rest = packet.substr(at + prefix);
    size_t size = length_bytes_ > 0 ? 0 : std::min(rest.find(kStartCode), rest.size());
    for (const char c : packet.substr(at, length_bytes_))
      size = size << 8 | static_cast<uint8_t>(c);
    if (size > rest.size()) break;  // the decoder will report it
    if (size > 0) units.push_back({at, rest.substr(0, size)});
    at += prefix + size;
  }
  return units;
}

int NalUnits::type_of(const Unit& unit) const {
  const auto first = static_cast<uint8_t>(unit.bytes.front());
  return h265_ ? first >> 1 & 63 : first & 31;
}

std::string NalUnits::framed(const std::string& unit) const {
  std::string prefix(length_bytes_ > 0 ? "" : kStartCode);
  for (size_t i = length_bytes_; i > 0; --i)
    prefix += static_cast<char>(unit.size() >> 8 * (i - 1));
  return prefix + unit;
}

bool NalUnits::starts_h265(std::string_view packet) const {
  return std::ranges::any_of(
      split(packet), [&](const Unit& unit) { return type_of(unit) >= 16 && type_of(unit) <= 21; });
}

std::optional<std::string> NalUnits::without_notes(std::string_view packet) const {
  std::string result;
  size_t done = 0;
  for (const Unit& unit : split(packet)) {
    const int type = type_of(unit);
    if (h265_ ? type != 39 && type != 40 : type != 6) continue;
    result += packet.substr(done, unit.start - done);
    done = static_cast<size_t>(unit.bytes.data() - packet.data()) + unit.bytes.size();
    const std::string_view header = unit.bytes.substr(0, h265_ ? 2 : 1);
    const std::string kept = needed_messages(unescaped(unit.bytes.substr(header.size())));
    if (!kept.empty()) result += framed(std::string(header) + escaped(kept + '\x80'));
  }
  if (done == 0) return std::nullopt;
  return result.append(packet.substr(done));
}

}  // namespace firesight
