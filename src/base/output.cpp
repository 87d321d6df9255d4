// The one place that opens outputs.
#include "firesight/base/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <random>
#include <set>

#include "base/output_mark.hpp"
#include "base/paths.hpp"
#include "firesight/base/image_header.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

/// Files and folders that any thread may add, remove and ask about.
class Places {
 public:
  void add(const fs::path& place) {
    const std::scoped_lock lock(mutex_);
    places_.insert(place);
  }
  void remove(const fs::path& place) {
    const std::scoped_lock lock(mutex_);
    places_.extract(place);
  }
  bool cover(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(places_, [&](const fs::path& each) { return lies_in(path, each); });
  }

 private:
  std::mutex mutex_;
  std::multiset<fs::path> places_;
};

// These are never destroyed, as a thread may still write while the process exits.
Places& overwritable() {
  static Places& places = *new Places;
  return places;
}

Places& folders_being_filled() {
  static Places& places = *new Places;
  return places;
}

/// /dev/stdout and its like may lead to a regular file, which is the shell's to keep.
bool is_stream(const fs::path& path) {
  const fs::path name = path.lexically_normal();
  std::error_code ignored;
  return name == "/dev/stdout" || name == "/dev/stderr" || name.parent_path() == "/dev/fd" ||
         name.parent_path() == "/proc/self/fd" || fs::is_other(path, ignored);
}

/// Why the file at a resolved path has to be spared. Empty if it need not be.
std::string reason_to_spare(const fs::path& real, OutputKind kind) {
  std::error_code error;
  const uintmax_t size = fs::file_size(real, error);
  if (error || size == 0 || overwritable().cover(real) || folders_being_filled().cover(real))
    return {};
  const Origin origin = origin_of(real);
  if (origin.kind == kind) return {};
  if (origin.kind) return fmt::format("it is another kind of output ({})", name_of(*origin.kind));
  return origin.changed ? "it has been changed since firesight wrote it"
                        : "it is not marked as firesight's output";
}

/// Returns the resolved path.
fs::path check_output(const fs::path& path, OutputKind kind) {
  fs::path real = resolved(path);
  std::error_code ignored;
  if (fs::is_directory(real, ignored)) fail("{}: cannot write: it is a folder", path.string());
  if (const std::string reason = reason_to_spare(real, kind); !reason.empty()) {
    fail<UsageError>(
        "{}: an output would overwrite this {}, but {}; write somewhere else, or allow it with "
        "--overwrite (in a program, allow_overwrite)",
        redact(path.string()), has_picture_name(path) ? "picture" : "file", reason);
  }
  return real;
}

void check_writable(const fs::path& path, const fs::path& real) {
  fs::path folder = real.parent_path();
  std::error_code ignored;
  while (folder.has_relative_path() && !fs::exists(folder, ignored)) folder = folder.parent_path();
  if (::faccessat(AT_FDCWD, (folder / ".").c_str(), W_OK, AT_EACCESS) != 0)
    cannot("write", path, last_error());
}

/// What all names of a regular file have in common.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair{status.st_dev, status.st_ino};
}

/// Cut short so that the temporary's name fits wherever the final one does.
std::string temporary_prefix(const fs::path& path) {
  return fmt::format(".{}.tmp-", path.filename().string().substr(0, 200));
}

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() /
         fmt::format("{}{:08x}", temporary_prefix(path), std::random_device{}());
}

/// NAME.partial.EXT, with a number if that file has to be spared.
fs::path partial_path(const fs::path& path, OutputKind kind) {
  for (int copy = 1;; ++copy) {
    const std::string number = copy > 1 ? fmt::format("-{}", copy) : "";
    fs::path partial = path;
    partial.replace_extension(".partial" + number + path.extension().string());
    if (may_replace(partial, kind)) return partial;
  }
}

}  // namespace

bool may_replace(const fs::path& path, OutputKind kind) {
  return is_stream(path) || reason_to_spare(resolved(path), kind).empty();
}

void check_outputs(const std::vector<Output>& outputs, const std::vector<fs::path>& inputs) {
  std::set<std::string> names;
  std::map<std::pair<dev_t, ino_t>, const fs::path*> replaced;
  for (const auto& [path, kind] : outputs) {
    if (path.empty()) continue;
    const fs::path real = resolved(path);
    if (real != "/dev/null" && !names.insert(real).second)
      fail<UsageError>("{}: two outputs would overwrite each other", redact(path.string()));
    if (const auto identity = identity_of(real)) replaced.emplace(*identity, &path);
  }
  for (const fs::path& input : inputs) {
    const auto identity = replaced.empty() ? std::nullopt : identity_of(input);
    if (!identity || !replaced.contains(*identity)) continue;
    fail<UsageError>("{}: this would overwrite an input, {}; write somewhere else",
                     replaced.at(*identity)->string(), input.string());
  }
  for (const auto& [path, kind] : outputs) {
    if (!path.empty() && !is_stream(path)) check_writable(path, check_output(path, kind));
  }
}

AllowOverwrite::AllowOverwrite(const fs::path& place) : place_(resolved(place)) {
  if (place.empty()) fail<UsageError>("name the file or folder that may be overwritten");
  if (!place_.has_filename()) place_ = place_.parent_path();
  overwritable().add(place_);
}

AllowOverwrite::~AllowOverwrite() { overwritable().remove(place_); }

AtomicFile::AtomicFile(const fs::path& path, OutputKind kind)
    : name_(path), path_(path), temporary_(path), kind_(kind), direct_(is_stream(path)) {
  std::error_code error;
  if (!direct_) {
    path_ = check_output(path, kind);
    fs::create_directories(path_.parent_path(), error);
    if (error) cannot("write", path, error);
    temporary_ = temporary_beside(path_);
  }
  stream_ = std::fopen(temporary_.c_str(), direct_ ? "abe" : "wbxe");
  if (stream_ == nullptr) cannot("write", path, last_error());
  const fs::file_status earlier = fs::status(path_, error);
  replaces_ = fs::is_regular_file(earlier) && !direct_;
  if (replaces_) fs::permissions(temporary_, earlier.permissions() | fs::perms::owner_read, error);
}

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  std::error_code ignored;
  if (!direct_) fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size() ||
      (direct_ && std::fflush(stream_) != 0)) {
    cannot("write", name_, last_error());
  }
}

void AtomicFile::commit(bool partial) {
  if (direct_) return;
  if (std::fflush(stream_) != 0) cannot("write", name_, last_error());
  const bool taken = !partial && !reason_to_spare(path_, kind_).empty();
  const fs::path target = partial || taken ? partial_path(path_, kind_) : path_;
  if (!folders_being_filled().cover(target)) mark_output(temporary_, target, kind_);
  if ((waits_ && ::fsync(::fileno(stream_)) != 0) ||
      std::rename(temporary_.c_str(), target.c_str()) != 0) {
    cannot("write", name_, last_error());
  }
  if (taken) {
    fail("{}: another file has appeared there, so the output is kept as {}", name_.string(),
         target.filename().string());
  }
}

void AtomicFile::remove_leftovers(const fs::path& path) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix(path))) {
      fs::remove(entry, ignored);
    }
  }
}

void write_folder(const fs::path& path, const std::function<void(const fs::path&)>& fill) {
  const fs::path target = (fs::absolute(path) / "").lexically_normal().parent_path();
  std::error_code ignored;
  if (fs::exists(target, ignored) &&
      !(fs::is_directory(target, ignored) && fs::is_empty(target, ignored))) {
    fail<UsageError>("{}: it would be overwritten; name a new folder", path.string());
  }
  const fs::path staging = temporary_beside(target);
  const fs::path real = resolved(staging);
  folders_being_filled().add(real);
  const auto clean_up = [&] {
    folders_being_filled().remove(real);
    fs::remove_all(staging, ignored);
  };
  try {
    fs::create_directories(staging);
    fill(staging);
    fs::rename(staging, target);
  } catch (const fs::filesystem_error& error) {
    clean_up();
    cannot("write", path, error.code());
  } catch (...) {
    clean_up();
    throw;
  }
  clean_up();
}

void write_file(const fs::path& path, std::string_view bytes, OutputKind kind) {
  std::error_code ignored;
  const bool same = !is_stream(path) && fs::file_size(path, ignored) == bytes.size() &&
                    !may_replace(path, kind) && read_head(path, std::ssize(bytes)) == bytes;
  if (same) return;
  AtomicFile file(path, kind);
  // Pictures are many and easily made again.
  if (kind == OutputKind::kPicture || kind == OutputKind::kDrawing) file.hurry();
  file.write(bytes);
  file.commit();
}

}  // namespace firesight
