// Knowing labelled images by their content, for work that is resumed.
#include "base/digest.hpp"
#include "base/fail.hpp"
#include "firesight/data/dataset_check.hpp"

namespace firesight {
namespace {

std::string picture_digest(const Dataset& data, const LabelledImage& image) {
  const std::filesystem::path path = data.path_of(image);
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) ? digest_file(path) : "missing";
}

std::string describe(const Dataset& data, const LabelledImage& image) {
  std::string text = fmt::format("{}\n{}\n", image.file_name, image.scene);
  for (const Annotation& label : image.annotations) {
    const auto [x, y, width, height] = label.box;
    text += fmt::format("{} {} {} {} {} {} {}\n", x, y, width, height, label.area, label.crowd,
                        data.class_names.at(label.label));
  }
  if (image.parts.empty()) return text + picture_digest(data, image);
  for (const LabelledImage& part : image.parts) text += picture_digest(data, part);
  return text;
}

}  // namespace

std::string content_digest(const std::vector<const Dataset*>& sets,
                           const ProgressCallback& progress) {
  int64_t total = 0;
  for (const Dataset* data : sets) total += data->num_images();
  int64_t done = 0;
  std::string digests;
  for (const Dataset* data : sets) {
    for (const LabelledImage& image : data->images) {
      if (progress) progress({"identify", done++, total, {}});
      digests += digest(describe(*data, image));
    }
    digests += '\n';
  }
  return digest(digests);
}

}  // namespace firesight
