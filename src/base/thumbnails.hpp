/// Telling thumbnails from the pictures that they stand for, by their names.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace firesight {

/// Whether the name's extension is a picture's or a video's.
bool has_media_name(const std::filesystem::path& path);

/// Whether a folder of this name holds nothing but thumbnails, as "thumbs" does.
bool is_thumbnail_folder(std::string_view name);

/// Finds the thumbnails of the files in one folder.
class Thumbnails {
 public:
  /// `names` are those of the folder's files. Both arguments must outlive this object.
  Thumbnails(const std::filesystem::path& folder, const std::vector<std::string>& names)
      : folder_(folder), names_(names) {}

  /// Whether the name of `file` says that it is the thumbnail of one of them.
  bool beside(const std::filesystem::path& file);
  /// Whether `file`, which lies in the subfolder of this name, is the thumbnail of one of them.
  bool below(std::string_view subfolder, const std::filesystem::path& file);

 private:
  /// Whether `word` marks `file` as a thumbnail, and `original` is the name or stem of a file here.
  bool marks(std::string_view word, std::string_view original, const std::filesystem::path& file);
  const std::string* find(std::string_view original);

  const std::filesystem::path& folder_;
  const std::vector<std::string>& names_;
  /// By name and by stem. It is filled on first use, as most folders have no thumbnail.
  std::unordered_map<std::string_view, const std::string*> originals_;
  bool indexed_ = false;
};

/// Whether a file or folder with this word in its name may be or hold a thumbnail.
bool suggests_thumbnail(std::string_view word);

}  // namespace firesight
