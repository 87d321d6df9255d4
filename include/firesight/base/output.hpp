/// Which files an output may replace.
///
/// Every writer asks here, through AtomicFile. An output may take the place of an empty file, or of
/// an unchanged output of the same kind. Anything else throws UsageError, unless an AllowOverwrite
/// covers it. Threads may call all of this at the same time.
#pragma once

#include <filesystem>
#include <vector>

#include "firesight/base/file.hpp"
#include "firesight/export.hpp"

namespace firesight {

struct Output {
  std::filesystem::path path;
  OutputKind kind = OutputKind::kReport;
};

/// Whether nothing lies at `path` that an output of this kind has to spare.
FIRESIGHT_API bool may_replace(const std::filesystem::path& path,
                               OutputKind kind = OutputKind::kReport);

/// For the start of long work. Throws UsageError if an output may not replace what lies at its
/// path, or is the same file as another output or as an input, by whatever link or spelling. No
/// AllowOverwrite gives up an input. Throws Error if it cannot be written. Empty paths are ignored.
FIRESIGHT_API void check_outputs(const std::vector<Output>& outputs,
                                 const std::vector<std::filesystem::path>& inputs = {});

/// While it lives, outputs of any thread may replace the file `place`, or any file in that folder.
class FIRESIGHT_API AllowOverwrite {
 public:
  explicit AllowOverwrite(const std::filesystem::path& place);
  AllowOverwrite(const AllowOverwrite&) = delete;
  AllowOverwrite& operator=(const AllowOverwrite&) = delete;
  ~AllowOverwrite();

 private:
  std::filesystem::path place_;
};

}  // namespace firesight
