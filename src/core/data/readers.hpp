/// One reader for each format of labels. `load_dataset` chooses among them.
#pragma once

#include "firesight/dataset.hpp"
#include "firesight/image_header.hpp"

namespace firesight {

inline constexpr int64_t kMaxLabelBytes = 16 << 20;  ///< Of one YOLO, YAML or VOC file.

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

/// The files at any depth, in order of name, without hidden ones.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);
bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// "train", "val" or "test" where a word names one, and else empty.
std::string split_named(std::string_view word);
/// By the last of a relative path's folders that names a split.
std::string split_of(const std::filesystem::path& relative);

/// The label of a class, which is added if it is new.
int label_for(Dataset& data, const std::string& name);
/// Throws Error, with a hint, where the corners are out of order.
CocoBox box_from_corners(double x1, double y1, double x2, double y2);

std::optional<Dataset> read_sidecar(const std::filesystem::path& folder);
/// Gives the images and classes what the sidecar knows of them, by name.
void apply_sidecar(const Dataset& sidecar, Dataset& data);

}  // namespace firesight
