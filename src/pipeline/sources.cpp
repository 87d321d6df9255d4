#include "pipeline/sources.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "firesight/file.hpp"
#include "firesight/image_io.hpp"
#include "firesight/video.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

using Kind = Source::Kind;

constexpr int64_t kHeadBytes = 4096;
constexpr size_t kMaxNameBytes = 230;  // leaves room for a number and extensions

std::string extension_of(const fs::path& path) { return lower(path.extension().string()); }

std::optional<Kind> kind_by_name(const fs::path& path) {
  static const std::set<std::string> videos{".mp4", ".m4v",  ".mov",  ".mkv",  ".webm", ".avi",
                                            ".mpg", ".mpeg", ".mts",  ".m2ts", ".flv",  ".wmv",
                                            ".gif", ".3gp",  ".h264", ".h265"};
  if (has_picture_name(path)) return Kind::kPicture;
  if (videos.contains(extension_of(path))) return Kind::kVideo;
  return std::nullopt;
}

std::optional<Kind> kind_of(const fs::path& path) {
  const std::string head = read_head(path, kHeadBytes);
  // Raw Motion JPEG starts as any JPEG does.
  if (extension_of(path) == ".mjpg" || extension_of(path) == ".mjpeg") return Kind::kVideo;
  if (looks_like_image(head)) return Kind::kPicture;
  if (looks_like_video(head)) return Kind::kVideo;
  // macOS leaves these "._NAME.jpg" companions on shared drives.
  if (head.starts_with(std::string_view("\0\5\26\7", 4))) return std::nullopt;
  return kind_by_name(path);
}

/// The last part of a URL's path, in characters that are safe in a file name.
std::string name_for_url(const std::string& url) {
  std::string name = redact(url);
  name.erase(std::min(name.find_first_of("?#"), name.size()));
  name.erase(0, name.rfind('/') + 1);
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.' && c != '-') c = '_';
  }
  return name.empty() || name.front() == '.' ? "stream" + name : name;
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

class Lister {
 public:
  Lister(const ScanOptions& options, const ProgressCallback& progress)
      : options_(options), progress_(progress) {}

  void add(const std::string& name) {
    std::error_code ignored;
    if (is_url(name)) return push(Kind::kUrl, name, name_for_url(name));
    if (!fs::is_directory(name, ignored)) return add_file(name, fs::path(name).filename(), true);
    const size_t before = list.sources.size();
    add_folder(name, {});
    if (list.sources.size() == before) push_error(name, name + ": it holds no pictures or video");
  }

  SourceList list;

 private:
  void push(Kind kind, const std::string& location, const fs::path& relative) {
    Source source{kind, location, {}, {}};
    const std::string stem = relative.stem().string().substr(0, kMaxNameBytes);
    const std::string extension = relative.extension().string().substr(0, 8);
    // Both forms are claimed, as a URL may turn out to be either.
    for (int copy = 1; !options_.draw.empty(); ++copy) {
      const std::string number = copy > 1 ? fmt::format("-{}", copy) : "";
      source.drawing = relative.parent_path() / fmt::format("{}{}{}", stem, number, extension);
      const std::array forms{source.drawing_in({}, false), source.drawing_in({}, true)};
      if (drawings_.contains(forms[0]) || drawings_.contains(forms[1])) continue;
      drawings_.insert(forms.begin(), forms.end());
      break;
    }
    list.sources.push_back(std::move(source));
  }

  void push_error(const std::string& location, std::string error) {
    list.sources.push_back({Kind::kUnreadable, location, {}, std::move(error)});
  }

  void add_file(const fs::path& path, const fs::path& relative, bool named) {
    if (progress_) progress_({"list", std::ssize(list.sources), 0, {}});
    try {
      const auto kind = kind_of(path);
      if (kind || named) return push(kind.value_or(Kind::kPicture), path, relative);
      ++list.skipped;
    } catch (const Error& error) {
      push_error(path, error.what());
    }
  }

  void add_folder(const fs::path& folder, const fs::path& relative) {
    const fs::path real = resolved(folder);
    if (!open_folders_.insert(real).second) return;  // a link back up the tree
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error)
      push_error(folder, fmt::format("{}: cannot read: {}", folder.string(), error.message()));
    std::ranges::sort(names);
    for (const std::string& name : names) {
      const fs::path path = folder / name;
      const fs::file_status status = fs::status(path, error);
      if (fs::is_other(status)) {
        ++list.skipped;
      } else if (!fs::is_directory(status)) {
        add_file(path, relative / name, false);
      } else if (!name.starts_with('.') && !fs::equivalent(path, options_.draw, error)) {
        add_folder(path, relative / name);
      }
    }
    open_folders_.erase(real);
  }

  const ScanOptions& options_;
  const ProgressCallback& progress_;
  std::set<std::string> drawings_, open_folders_;
};

void check_outputs(const SourceList& list, const ScanOptions& options) {
  std::set<std::string> replaced;
  const auto will_write = [&](const fs::path& path) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) replaced.insert(resolved(path));
  };
  std::set<std::string> result_files;
  for (const fs::path& results : {options.jsonl, options.coco, options.csv}) {
    if (!results.empty() && !result_files.insert(resolved(results)).second) {
      fail<UsageError>("{}: JSON Lines, CSV and COCO results need a file each", results.string());
    }
    will_write(results);
    // As happens with `--jsonl *.jpg`, where the first picture is taken for the output's name.
    if (replaced.contains(resolved(results)) && results != "/dev/stdout" && kind_of(results)) {
      fail<UsageError>("{}: results would overwrite this picture or video", results.string());
    }
  }
  for (const Source& source : list.sources) {
    if (source.drawing.empty()) continue;
    if (source.kind != Kind::kVideo) will_write(source.drawing_in(options.draw, false));
    if (source.kind != Kind::kPicture) will_write(source.drawing_in(options.draw, true));
  }
  const auto protect = [&](const fs::path& input) {
    if (replaced.empty() || !replaced.contains(resolved(input))) return;
    fail<UsageError>("{}: an output would overwrite this input; write somewhere else",
                     input.string());
  };
  protect(options.annotations);
  for (const Source& source : list.sources) protect(source.location);
}

}  // namespace

fs::path Source::drawing_in(const fs::path& folder, bool video) const {
  const std::string extension = extension_of(drawing);
  if (video) return folder / (extension == ".mp4" ? drawing : drawing + ".mp4");
  const bool writable = extension == ".jpg" || extension == ".jpeg" || extension == ".png";
  return folder / (writable ? drawing : drawing + ".jpg");
}

SourceList list_sources(const std::vector<std::string>& names, const ScanOptions& options,
                        const ProgressCallback& progress) {
  Lister lister(options, progress);
  for (const std::string& name : names) lister.add(name);
  check_outputs(lister.list, options);
  return std::move(lister.list);
}

}  // namespace firesight
