#include "firesight/base/folder.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/thumbnails.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

using Paths = std::vector<fs::path>;

bool is_system_folder(const std::string& name) {
  static const std::set<std::string> names{
      // macOS
      "__macosx", "network trash folder", "temporary items",
      // Windows
      "$recycle.bin", "recycler", "system volume information", "found.000",
      // Linux and Android
      "lost+found", "lost.dir",
      // Synology, QNAP and NetApp
      "@eadir", "@tmp", "@sharebin", "#recycle", "#snapshot", "@recycle", "@recently-snapshot",
      "@__thumb", "@transcode", "~snapshot"};
  return name.starts_with('.') || names.contains(lower(name));
}

void append(Paths& to, Paths more) { std::ranges::move(more, std::back_inserter(to)); }

class Walker {
 public:
  explicit Walker(const WalkOptions& options) : options_(options) {}

  FolderListing walk(const fs::path& folder) && {
    std::error_code error;
    root_ = fs::canonical(folder, error);
    if (error) {
      cannot_read(folder, error);
      return std::move(listing_);
    }
    if (const fs::path without = fs::canonical(options_.without, error); !error && without != root_)
      entered_.insert(without);
    listing_.files = enter(folder, root_);
    // Links come last, so that a folder is listed under its own name where it has one.
    const size_t sorted = listing_.files.size();
    while (!links_.empty()) {
      const fs::path link = links_.extract(links_.begin()).value();
      const fs::path real = fs::canonical(link, error);
      if (!error && !lies_in(root_, real)) append(listing_.files, enter(link, real));
    }
    if (listing_.files.size() > sorted) std::ranges::sort(listing_.files);
    return std::move(listing_);
  }

 private:
  /// The names in one folder, each list in order.
  struct Entries {
    std::vector<std::string> files, folders;
  };

  /// The files at any depth that no link leads to, in order.
  Paths enter(const fs::path& folder, const fs::path& real) {
    if (!entered_.insert(real).second) return {};
    if (options_.progress) options_.progress({"list", seen_, 0, {}});
    const Entries entries = read(folder);
    Thumbnails thumbnails(folder, entries.files);
    Paths files, doubtful;
    auto next = entries.files.begin();
    const auto add_files_until = [&](auto end) {
      for (; next != end; ++next) {
        fs::path file = folder / *next;
        (thumbnails.beside(file) ? listing_.thumbnails : files).push_back(std::move(file));
      }
    };
    for (const std::string& name : entries.folders) {
      add_files_until(std::ranges::lower_bound(entries.files, name));
      const bool suspect = suggests_thumbnail(name);
      Paths& kept = is_thumbnail_folder(name) ? doubtful : files;
      for (fs::path& file : enter(folder / name, real / name)) {
        const bool thumbnail = suspect && thumbnails.below(name, file);
        (thumbnail ? listing_.thumbnails : kept).push_back(std::move(file));
      }
    }
    add_files_until(entries.files.end());
    if (doubtful.empty()) return files;
    if (std::ranges::any_of(files, has_media_name)) {
      append(listing_.thumbnails, std::move(doubtful));
    } else {
      append(files, std::move(doubtful));
      std::ranges::sort(files);
    }
    return files;
  }

  /// Only a link costs a call of its own, as a folder's entries say what they are.
  Entries read(const fs::path& folder) {
    Entries entries;
    std::error_code error, ignored;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      ++seen_;
      std::string name = entry->path().filename();
      const bool link = entry->is_symlink(ignored);
      if (entry->is_directory(ignored)) {
        if (is_system_folder(name)) continue;
        if (link) {
          links_.insert(entry->path());
        } else {
          entries.folders.push_back(std::move(name));
        }
      } else if (name.starts_with('.') || entry->is_other(ignored) ||
                 (link && repeats_newest(entry->path()))) {
        ++listing_.skipped;
      } else {
        entries.files.push_back(std::move(name));
      }
    }
    const bool deleted = error == std::errc::no_such_file_or_directory;
    if (error && !deleted) cannot_read(folder, error);
    std::ranges::sort(entries.files);
    std::ranges::sort(entries.folders);
    return entries;
  }

  /// Recorders keep a link to their newest picture, which is listed under its own name.
  [[nodiscard]] bool repeats_newest(const fs::path& link) const {
    static const std::set<std::string> names{"current", "last", "lastsnap", "latest", "newest"};
    std::error_code ignored;
    return names.contains(lower(link.stem().native())) &&
           lies_in(fs::canonical(link, ignored), root_);
  }

  void cannot_read(const fs::path& folder, std::error_code cause) {
    listing_.unreadable.push_back(
        {folder, fmt::format("{}: cannot read: {}", redact(folder.string()), cause.message())});
  }

  const WalkOptions& options_;
  FolderListing listing_;
  fs::path root_;
  std::unordered_set<std::string> entered_;  ///< Real paths, as shares may make up inode numbers.
  std::set<fs::path> links_;
  int64_t seen_ = 0;
};

}  // namespace

FolderListing walk_folder(const fs::path& folder, const WalkOptions& options) {
  return Walker(options).walk(folder);
}

std::vector<fs::path> list_files(const fs::path& folder) {
  FolderListing listing = walk_folder(folder);
  if (!listing.unreadable.empty()) fail("{}", listing.unreadable.front().error);
  return std::move(listing.files);
}

bool has_video_name(const fs::path& path) {
  static const std::set<std::string> videos{".mp4", ".m4v",  ".mov",  ".mkv",  ".webm", ".avi",
                                            ".mpg", ".mpeg", ".mts",  ".m2ts", ".flv",  ".wmv",
                                            ".gif", ".3gp",  ".h264", ".h265"};
  return videos.contains(lower(path.extension().string()));
}

}  // namespace firesight
