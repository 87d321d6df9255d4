#include "firesight/data/dataset.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "data/readers.hpp"

namespace firesight {
namespace {

template <class IsHeld>
Split partition(const Dataset& data, const IsHeld& is_held) {
  const Dataset empty = without_images(data);
  Split split{empty, empty};
  for (const LabelledImage& image : data.images) {
    (is_held(image) ? split.held_out : split.kept).images.push_back(image);
  }
  return split;
}

}  // namespace

Dataset without_images(const Dataset& data) {
  return {data.source, data.image_folder, data.class_names, data.category_ids,
          {},          data.notes,        data.extra,       data.category_extras};
}

bool is_placeholder(std::string_view class_name) {
  const std::string name = lower(class_name);
  return name == "n/a" || name == "dummy";
}

int64_t Dataset::num_boxes() const {
  int64_t count = 0;
  for (const LabelledImage& image : images) count += std::ssize(image.annotations);
  return count;
}

std::vector<std::string> Dataset::splits() const {
  std::set<std::string> names;
  for (const LabelledImage& image : images) names.insert(image.split);
  std::vector<std::string> ordered(names.begin(), names.end());
  std::ranges::stable_sort(ordered, {}, [](const std::string& name) {
    return name == "train" ? 0 : name == "val" ? 1 : 2;
  });
  return ordered;
}

int64_t Dataset::next_image_id() const {
  int64_t next = 1;
  for (const LabelledImage& image : images) {
    const auto* id = std::get_if<int64_t>(&image.id);
    if (id != nullptr && *id < std::numeric_limits<int64_t>::max() / 2)
      next = std::max(next, *id + 1);
  }
  return next;
}

bool Dataset::has_path(const LabelledImage& image) const {
  return image.parts.empty() && !image.file_name.empty() &&
         !image.folder.value_or(image_folder).empty();
}

std::filesystem::path Dataset::path_of(const LabelledImage& image) const {
  if (image.file_name.empty()) fail("{}: an image has no \"file_name\"", source.string());
  if (!image.parts.empty()) fail("{}: a collage has no file until it is saved", image.file_name);
  if (!has_path(image)) {
    fail("{}: found no single folder nearby that holds \"{}\"; name the folder of its images",
         source.string(), image.file_name);
  }
  return image.folder.value_or(image_folder) / image.file_name;
}

std::vector<std::optional<int>> Dataset::labels_for(const std::vector<std::string>& names) const {
  // Roboflow lists a parent category without boxes, which may have the name of its one child.
  std::vector<std::string> boxed(class_names.size());
  for (const LabelledImage& image : images) {
    for (const Annotation& box : image.annotations) boxed.at(box.label) = class_names[box.label];
  }
  std::vector<std::optional<int>> labels;
  labels.reserve(names.size());
  for (const std::string& name : names) {
    const std::optional<int> label = find_class(boxed, name);
    labels.push_back(label ? label : find_class(class_names, name));
  }
  if (std::ranges::none_of(labels, &std::optional<int>::has_value)) {
    fail<UsageError>("{}: it has no category named {}", source.string(), fmt::join(names, " or "));
  }
  return labels;
}

Split hold_out(const Dataset& data, const std::set<std::string>& scenes) {
  return partition(data, [&](const auto& image) { return scenes.contains(image.group()); });
}

Split hold_out(const Dataset& data, double share, uint64_t seed) {
  if (!(share >= 0 && share < 1)) {
    fail<UsageError>("the share to hold out must be from 0 to below 1, not {}", share);
  }
  std::map<std::string, int64_t> counts;
  for (const LabelledImage& image : data.images) ++counts[image.group()];
  std::vector<std::pair<std::string, int64_t>> left(counts.begin(), counts.end());
  std::set<std::string> scenes;
  Random random(seed);
  double wanted = share * static_cast<double>(data.images.size());
  while (wanted > 0 && left.size() > 1) {
    std::swap(left[random.below(left.size())], left.back());
    scenes.insert(left.back().first);
    wanted -= static_cast<double>(left.back().second);
    left.pop_back();
  }
  return hold_out(data, scenes);
}

}  // namespace firesight
