#include "pipeline/sources.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "firesight/base/file.hpp"
#include "firesight/base/folder.hpp"
#include "firesight/base/output.hpp"
#include "firesight/base/secrets.hpp"
#include "firesight/media/image_io.hpp"
#include "firesight/media/video.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

using Kind = Source::Kind;

constexpr int64_t kHeadBytes = 4096;
constexpr size_t kMaxNameBytes = 230;  // leaves room for a number and extensions

std::string extension_of(const fs::path& path) { return lower(path.extension().string()); }

std::optional<Kind> kind_of(const fs::path& path) {
  const std::string head = read_head(path, kHeadBytes);
  // Raw Motion JPEG starts as any JPEG does.
  if (extension_of(path) == ".mjpg" || extension_of(path) == ".mjpeg") return Kind::kVideo;
  if (looks_like_image(head)) return Kind::kPicture;
  if (looks_like_video(head)) return Kind::kVideo;
  if (has_picture_name(path)) return Kind::kPicture;
  if (has_video_name(path)) return Kind::kVideo;
  return std::nullopt;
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

class Lister {
 public:
  Lister(const ScanOptions& options, const ProgressCallback& progress)
      : options_(options), progress_(progress) {}

  void add(const std::string& name) {
    add_secrets_of(name);
    std::error_code ignored;
    if (is_url(name)) return push(Kind::kUrl, name, name_for_url(name));
    if (!fs::is_directory(name, ignored)) return add_file(name, fs::path(name).filename(), true);
    const size_t before = list.sources.size();
    add_folder(name);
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

  void add_folder(const fs::path& folder) {
    const FolderListing listing = walk_folder(folder, {options_.draw, progress_});
    list.skipped += listing.skipped;
    list.thumbnails += std::ssize(listing.thumbnails);
    for (const auto& [path, error] : listing.unreadable) push_error(path, error);
    for (const fs::path& path : listing.files)
      add_file(path, path.lexically_relative(folder), false);
  }

  const ScanOptions& options_;
  const ProgressCallback& progress_;
  std::set<std::string> drawings_;
};

void check_outputs_of(const SourceList& list, const ScanOptions& options) {
  std::vector<Output> outputs;
  for (const fs::path& results : {options.jsonl, options.coco, options.csv})
    outputs.push_back({results, OutputKind::kDetections});
  std::vector<fs::path> inputs{options.annotations};
  for (const Source& source : list.sources) {
    inputs.emplace_back(source.location);
    if (source.drawing.empty()) continue;
    if (source.kind != Kind::kVideo)
      outputs.push_back({source.drawing_in(options.draw, false), OutputKind::kDrawing});
    if (source.kind != Kind::kPicture)
      outputs.push_back({source.drawing_in(options.draw, true), OutputKind::kDrawing});
  }
  check_outputs(outputs, inputs);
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
  check_outputs_of(lister.list, options);
  return std::move(lister.list);
}

}  // namespace firesight
