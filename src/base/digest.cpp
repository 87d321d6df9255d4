#include "base/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <fstream>

#include "base/fail.hpp"
#include "firesight/base/file.hpp"

namespace firesight {
namespace {

std::string hex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string digest(std::string_view bytes) { return hex(XXH3_128bits(bytes.data(), bytes.size())); }

std::string digest_file(const std::filesystem::path& path) {
  read_head(path, 0);  // names the cause if this is no readable regular file
  std::ifstream stream(path, std::ios::binary);
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::array<char, 65536> piece{};
  while (stream) {
    stream.read(piece.data(), piece.size());
    XXH3_128bits_update(&state, piece.data(), static_cast<size_t>(stream.gcount()));
  }
  if (!stream.eof()) fail("{}: cannot read it to its end", path.string());
  return hex(XXH3_128bits_digest(&state));
}

}  // namespace firesight
