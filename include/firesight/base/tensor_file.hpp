/// The safetensors container that holds models and checkpoints. It stores numbers and text only,
/// so opening one runs no code.
///
/// A damaged or unreadable file throws Error, naming it, and `write` throws what `write_file`
/// throws. Threads may share one that none of them changes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "firesight/export.hpp"

namespace firesight {

inline constexpr int64_t kMaxTensorFileBytes = int64_t{4} << 30;

struct StoredTensor {
  std::string dtype;  ///< As safetensors names it: "F32", "F16", "I8", ...
  std::vector<int64_t> shape;
  std::string_view bytes;  ///< Row-major, little-endian, of any alignment.
};

/// A file that firesight wrote carries a CRC-32 of its metadata and tensors, which reading checks.
struct FIRESIGHT_API TensorFile {
  std::map<std::string, std::string> metadata;
  std::map<std::string, StoredTensor> tensors;
  std::vector<std::shared_ptr<const void>> owners;  ///< Keeps the tensors' bytes alive.

  static TensorFile read(const std::filesystem::path& path);
  /// The result points into `bytes`. `name` stands for the file in errors.
  static TensorFile parse(std::string_view bytes, const std::string& name);
  void write(const std::filesystem::path& path) const;
  /// The bytes that `write` would write.
  [[nodiscard]] std::string serialise() const;
};

}  // namespace firesight
