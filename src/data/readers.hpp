/// One reader for each format of labels. `load_dataset` chooses among them.
#pragma once

#include "firesight/base/folder.hpp"
#include "firesight/base/image_header.hpp"
#include "firesight/data/dataset.hpp"

namespace firesight {

inline constexpr int64_t kMaxLabelBytes = 16 << 20;  ///< Of one YOLO or VOC file.

/// In a YOLO or VOC folder that firesight wrote: a COCO file without boxes, for the ids, sizes,
/// scenes and other fields that those formats have no place for.
inline constexpr auto kSidecarName = "images.firesight.json";

Dataset read_box_csv(const std::filesystem::path& path);
Dataset read_yolo_yaml(const std::filesystem::path& path);
/// `images`, if given, is where the pictures lie instead.
Dataset read_yolo_folder(const std::filesystem::path& folder, const std::filesystem::path& images);
/// `files` are those under the folder.
Dataset read_voc_folder(const std::filesystem::path& folder,
                        const std::vector<std::filesystem::path>& files,
                        const std::filesystem::path& images);

bool has_extension(const std::filesystem::path& path, std::string_view extension);

bool is_yaml(const std::filesystem::path& path);
bool is_table(const std::filesystem::path& path);

/// All of a dataset but its images.
Dataset without_images(const Dataset& data);

/// "train", "val" or "test" where a word names one, and else empty.
std::string split_named(std::string_view word);
/// By the last of a relative path's folders that names a split.
std::string split_of(const std::filesystem::path& relative);

/// The classes of a format in which each box has a typed name.
class TypedClasses {
 public:
  /// The dataset must outlive it.
  explicit TypedClasses(Dataset& data);
  /// The class is added if it is new. Case and the kind of space do not count.
  int label_for(const std::string& name);

 private:
  Dataset& data_;
  std::map<std::string, int> exact_, alike_;
};

/// Throws Error, naming `what`, unless it is UTF-8.
void check_utf8(std::string_view text, const char* what);
/// Throws Error where a number is so large that sums of areas would overflow.
CocoBox checked(const CocoBox& box);
/// Throws Error, with a hint, where the corners are out of order.
CocoBox box_from_corners(double x1, double y1, double x2, double y2);

/// The upright box around one that is turned about its centre, cut to an image of known size.
CocoBox rotated_hull(const CocoBox& box, double degrees, Size image);
inline constexpr auto kRotatedNote = "rotated boxes, replaced by the upright box around each";
/// Counts the crowd regions in the notes.
void note_crowds(Dataset& data);
/// For an image that is being converted: notes a picture whose size is not that of its labels. With
/// `to_shares`, which would hide that for good, it throws Error where one of the two is turned.
void check_labelled_size(const Dataset& data, const LabelledImage& image, bool to_shares,
                         Notes& notes);

std::optional<Dataset> read_sidecar(const std::filesystem::path& folder);
/// Gives the images and classes what the sidecar knows of them, by name.
void apply_sidecar(const Dataset& sidecar, Dataset& data);

}  // namespace firesight
