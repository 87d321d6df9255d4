/// Small datasets that live in memory.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "firesight/data/dataset.hpp"

namespace made {

using Strings = std::vector<std::string>;

inline constexpr firesight::CocoBox kLabelBox{10, 10, 20, 20};

/// Images of 64 x 48 pixels with ids from 0. The first `boxed` have kLabelBox as "smoke".
inline firesight::Dataset dataset_of(const Strings& files, int64_t boxed = 0) {
  firesight::Dataset data{"set.json", "/pictures", {"smoke"}, {1}, {}};
  for (const std::string& file : files) {
    data.images.push_back({data.num_images(), file, {64, 48}, {}, {}});
    if (data.num_images() <= boxed) data.images.back().annotations.push_back({kLabelBox, 0, 400});
  }
  return data;
}

/// An image with one box for each split, named SPLIT/1.jpg.
inline firesight::Dataset dataset_with_splits(const Strings& splits) {
  firesight::Dataset data = dataset_of(splits, std::ssize(splits));
  for (firesight::LabelledImage& image : data.images) {
    image.split = image.file_name;
    image.file_name += "/1.jpg";
  }
  return data;
}

inline Strings file_names(const firesight::Dataset& data) {
  Strings names;
  for (const firesight::LabelledImage& image : data.images) names.push_back(image.file_name);
  return names;
}

/// Writes a file as another program would, and makes its folders.
inline std::filesystem::path put_file(const std::filesystem::path& path,
                                      const std::string& bytes = "x") {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace made
