/// Labelled images, read from COCO files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "firesight/box.hpp"
#include "firesight/export.hpp"
#include "firesight/image.hpp"

namespace firesight {

inline constexpr int64_t kMaxJsonBytes = int64_t{1} << 30;

/// COCO image ids are numbers or strings, and "1" is not 1.
using ImageId = std::variant<int64_t, std::string>;

/// A box as COCO files hold it. Kept in doubles so that scores equal pycocotools' to the bit.
struct CocoBox {
  double x = 0, y = 0, width = 0, height = 0;

  static CocoBox from(const Box& box) {
    return {box.x1, box.y1, double{box.x2} - box.x1, double{box.y2} - box.y1};
  }
  [[nodiscard]] Box corners() const {
    return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(x + width),
            static_cast<float>(y + height)};
  }
};

/// Whether a class only fills a place: "N/A" for an unused id, or "dummy" for the mark that Nemo
/// puts on empty images, in either case. A network may learn one, but no detector reports it.
FIRESIGHT_API bool is_placeholder(std::string_view class_name);

struct Annotation {
  CocoBox box;
  int label = 0;       ///< An index into the dataset's classes.
  double area = 0;     ///< Decides the size class; the box's own area where the file gives none.
  bool crowd = false;  ///< A region that is neither trained on nor scored.
};

struct LabelledImage {
  ImageId id;
  std::string file_name;
  Size size;          ///< 0 x 0 where the file gives none.
  std::string scene;  ///< Images of one scene stay on one side of a split. May be empty.
  std::vector<Annotation> annotations;  ///< None: the image is known to show nothing.

  /// Its scene, or its own name where it has none.
  [[nodiscard]] const std::string& group() const { return scene.empty() ? file_name : scene; }
};

struct FIRESIGHT_API Dataset {
  std::filesystem::path source;        ///< The file it was read from.
  std::filesystem::path image_folder;  ///< What file names are relative to; empty if not found.
  std::vector<std::string> class_names;
  std::vector<int64_t> category_ids;  ///< Ascending; one for each class.
  std::vector<LabelledImage> images;

  [[nodiscard]] int64_t num_images() const { return std::ssize(images); }
  [[nodiscard]] int64_t num_boxes() const;
  /// Throws Error if the image folder is unknown.
  [[nodiscard]] std::filesystem::path path_of(const LabelledImage& image) const;
  /// For each of a detector's classes, the label here of the same name, in either case. Throws
  /// UsageError if none has one.
  [[nodiscard]] std::vector<std::optional<int>> labels_for(
      const std::vector<std::string>& names) const;
};

/// Reads a COCO file. Without `images`, the images are looked for beside the file, in the folder
/// of its name, and then in the one folder next to it or to its own folder that holds them.
FIRESIGHT_API Dataset load_dataset(const std::filesystem::path& path,
                                   const std::filesystem::path& images = {});

struct Split {
  Dataset kept, held_out;
};

/// Sets the images of the named scenes aside.
FIRESIGHT_API Split hold_out(const Dataset& data, const std::set<std::string>& scenes);

/// Sets whole scenes aside, drawn by `seed`, until they hold `share` of the images. An image
/// without a scene is its own. At least one scene is kept.
FIRESIGHT_API Split hold_out(const Dataset& data, double share, uint64_t seed);

/// One row of a COCO results file.
struct Prediction {
  int64_t image = 0;  ///< An index into the dataset's images.
  int label = 0;      ///< An index into the dataset's classes.
  CocoBox box;
  double score = 0;
};

/// Reads a COCO results file. An image or category that `truth` lacks is an error.
FIRESIGHT_API std::vector<Prediction> load_predictions(const std::filesystem::path& path,
                                                       const Dataset& truth);

}  // namespace firesight
