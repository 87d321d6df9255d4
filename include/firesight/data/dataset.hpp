/// Labelled images, read from COCO, YOLO, Pascal VOC or CSV. docs/datasets.md describes each.
///
/// Readers throw Error, naming the file and the cause, and a wrong argument throws UsageError.
/// Threads may share a Dataset that none of them changes, and any may call these functions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "firesight/base/box.hpp"
#include "firesight/base/image.hpp"
#include "firesight/export.hpp"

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

/// Counts of what a reader or a writer left out or changed, by a description of it.
using Notes = std::map<std::string, int64_t>;

/// Each `extra` holds a COCO record's other fields as JSON text: `,"key":value` for each.
struct Annotation {
  CocoBox box;
  int label = 0;       ///< An index into the dataset's classes.
  double area = 0;     ///< Decides the size class; the box's own area where the file gives none.
  bool crowd = false;  ///< A region that is neither trained on nor scored.
  ImageId id{};        ///< 0 where it has none.
  std::string extra{};
};

struct LabelledImage {
  ImageId id;
  std::string file_name;
  Size size;          ///< 0 x 0 where the file gives none.
  std::string scene;  ///< Images of one scene stay on one side of a split. May be empty.
  std::vector<Annotation> annotations;  ///< None: the image is known to show nothing.
  std::string split{};                  ///< Such as "train", "val" or "test". May be empty.
  std::string extra{};
  std::optional<std::filesystem::path> folder{};  ///< Where it is not the dataset's.
  /// A collage has no file, but four images for its quarters, in reading order. One with boxes lies
  /// at the top left of its quarter. One without fills it, mirrored where it is smaller.
  std::vector<LabelledImage> parts{};

  /// Its scene, or its own name where it has none.
  [[nodiscard]] const std::string& group() const { return scene.empty() ? file_name : scene; }
};

struct FIRESIGHT_API Dataset {
  std::filesystem::path source;        ///< The file it was read from.
  std::filesystem::path image_folder;  ///< What file names are relative to; empty if not found.
  std::vector<std::string> class_names;
  std::vector<int64_t> category_ids;  ///< Ascending; one for each class.
  std::vector<LabelledImage> images;
  Notes notes{};
  std::string extra{};
  std::map<int64_t, std::string> category_extras{};

  [[nodiscard]] int64_t num_images() const { return std::ssize(images); }
  [[nodiscard]] int64_t num_boxes() const;
  /// The images' splits, with "train" and "val" first. Images without one count as "".
  [[nodiscard]] std::vector<std::string> splits() const;
  /// Throws UsageError if no image has that split.
  [[nodiscard]] Dataset subset(const std::string& split) const;
  /// A number above every image's id.
  [[nodiscard]] int64_t next_image_id() const;
  [[nodiscard]] bool has_path(const LabelledImage& image) const;
  /// Throws Error if the image folder is unknown.
  [[nodiscard]] std::filesystem::path path_of(const LabelledImage& image) const;
  /// For each of a detector's classes, the label here of the same name, in either case. Throws
  /// UsageError if none has one.
  [[nodiscard]] std::vector<std::optional<int>> labels_for(
      const std::vector<std::string>& names) const;
};

/// Reads a COCO file, a CSV file of boxes, a YOLO data.yaml, or a folder of YOLO or VOC labels or
/// of pictures without boxes. Without `images`, those of a COCO or CSV file are looked for beside
/// it, in the folder of its name, and then in the one folder next to it or to its own that holds
/// them.
FIRESIGHT_API Dataset load_dataset(const std::filesystem::path& path,
                                   const std::filesystem::path& images = {});

/// From the text of a COCO file.
FIRESIGHT_API Dataset parse_coco(std::string json);

/// The video that a frame's file name gives away, or nothing: NAME_FR-12, NAME_SS-12, NAME_frame12,
/// FIgLib's NAME_1465065600_+00060, NAME_DATET13;26;16, and Roboflow's copies of a picture.
FIRESIGHT_API std::string video_of(const std::string& file_name);

/// Gives each image without a scene its video.
FIRESIGHT_API Dataset with_scenes(const Dataset& data);

/// The same, and else the camera and the UTC day that its name tells (see `parse_frame_name`).
FIRESIGHT_API Dataset with_camera_days(const Dataset& data);

struct Split {
  Dataset kept, held_out;
};

/// Sets the images of the named scenes aside.
FIRESIGHT_API Split hold_out(const Dataset& data, const std::set<std::string>& scenes);

/// Sets whole scenes aside, drawn by `seed`, until they hold `share` of the images. An image
/// without a scene is its own. At least one scene is kept.
FIRESIGHT_API Split hold_out(const Dataset& data, double share, uint64_t seed);

/// The same with videos for scenes where those are not given, or else image by image. Throws Error
/// if nothing can be set aside. With `by_day`, camera-days are scenes too, if there are several.
FIRESIGHT_API Split split_dataset(const Dataset& data, double share = 0.2, uint64_t seed = 0,
                                  bool by_scene = true, bool by_day = true);

/// One row of a COCO results file.
struct Prediction {
  int64_t image = 0;  ///< An index into the dataset's images.
  int label = 0;      ///< An index into the dataset's classes.
  CocoBox box;
  double score = 0;
};

/// Reads a COCO results file. An image or category that `truth` lacks is an error.
FIRESIGHT_API std::vector<Prediction> load_predictions(const std::filesystem::path& path,
                                                       const Dataset& truth, int threads = 0);
FIRESIGHT_API std::vector<Prediction> parse_predictions(std::string json, const Dataset& truth);

}  // namespace firesight
