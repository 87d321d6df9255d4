#include "base/thumbnails.hpp"

#include <array>

#include "base/text.hpp"
#include "firesight/base/folder.hpp"
#include "firesight/base/image_header.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kSeparators = "_-.@ ";

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }

/// In lower case, and without the "_" of "_thumbs".
std::string plain(std::string_view word) {
  return lower(word.substr(std::min(word.find_first_not_of(kSeparators), word.size())));
}

bool means_thumbnail(std::string_view word) {
  constexpr std::array<std::string_view, 6> kWords{"thumb",      "thumbs", "thumbnail",
                                                   "thumbnails", "thmbnl", "tn"};
  return std::ranges::find(kWords, plain(word)) != kWords.end();
}

/// "fire_small.jpg" may as well show a small fire.
bool may_mean_thumbnail(std::string_view word) {
  constexpr std::array<std::string_view, 7> kWords{"small", "mini", "preview", "previews",
                                                   "sm",    "th",   "lowres"};
  const size_t by = word.find('x');
  return std::ranges::find(kWords, plain(word)) != kWords.end() ||
         (by != word.npos && parse_number(word.substr(0, by)) && parse_number(word.substr(by + 1)));
}

}  // namespace

bool has_media_name(const fs::path& path) { return has_picture_name(path) || has_video_name(path); }

bool is_thumbnail_folder(std::string_view name) {
  const std::string word = plain(name);
  return word == "thumbs" || word == "thumbnails" || word == "thmbnl";
}

bool suggests_thumbnail(std::string_view word) {
  return means_thumbnail(word) || may_mean_thumbnail(word);
}

bool Thumbnails::beside(const fs::path& file) {
  const std::string name = file.filename();
  const std::string_view stem = stem_of(name);
  if (lower(name.substr(stem.size())) == ".thm") return find(stem) != nullptr;
  const size_t first = stem.find_first_of(kSeparators);
  if (first == stem.npos) return false;
  const size_t last = stem.find_last_of(kSeparators);
  return marks(stem.substr(last + 1), stem.substr(0, last), file) ||
         marks(stem.substr(0, first), stem.substr(first + 1), file);
}

bool Thumbnails::below(std::string_view subfolder, const fs::path& file) {
  return marks(subfolder, file.stem().native(), file) || beside(file);
}

bool Thumbnails::marks(std::string_view word, std::string_view original, const fs::path& file) {
  if (!suggests_thumbnail(word) || !has_picture_name(file)) return false;
  const std::string* name = find(original);
  if (name == nullptr) return false;
  if (means_thumbnail(word)) return true;
  std::error_code own_error, other_error;
  const uintmax_t own = fs::file_size(file, own_error);
  const uintmax_t other = fs::file_size(folder_ / *name, other_error);
  return !own_error && !other_error && own < other / 2;
}

const std::string* Thumbnails::find(std::string_view original) {
  if (!indexed_) {
    indexed_ = true;
    for (const std::string& name : names_) {
      if (!has_media_name(name)) continue;
      originals_.emplace(name, &name);
      originals_.emplace(stem_of(name), &name);
    }
  }
  const auto found = originals_.find(original);
  return found == originals_.end() ? nullptr : found->second;
}

}  // namespace firesight
