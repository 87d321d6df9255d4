/// One process at a time in a folder. The lock ends with the process, however that ends.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>

#include "base/fail.hpp"

namespace firesight {

class FolderLock {
 public:
  /// Makes the folder. `taken` is the message for when another holds it.
  FolderLock(const std::filesystem::path& folder, std::string_view taken) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail("{}: cannot make the folder: {}", folder.string(), error.message());
    handle_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (handle_ < 0) fail("{}: cannot open the folder", folder.string());
    if (::flock(handle_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      ::close(handle_);
      fail("{}: {}", folder.string(), taken);
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { ::close(handle_); }

 private:
  int handle_;
};

}  // namespace firesight
