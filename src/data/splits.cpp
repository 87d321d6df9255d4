#include "firesight/data/splits.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "base/fail.hpp"
#include "data/readers.hpp"

namespace firesight {
namespace {

using Indices = std::vector<int64_t>;

bool has_several_splits(const Dataset& data) {
  return std::ranges::any_of(
      data.images, [&](const auto& image) { return image.split != data.images.front().split; });
}

/// The images of the first of `roles` that has any. "" stands for every split of another name.
Indices first_of(const Dataset& data, std::initializer_list<std::string_view> roles) {
  Indices found;
  for (const std::string_view role : roles) {
    for (int64_t i = 0; i < data.num_images(); ++i) {
      if (split_named(data.images[i].split) == role) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  return found;
}

Dataset keep(const Dataset& data, const Indices& images) {
  Dataset part = without_images(data);
  for (const int64_t i : images) part.images.push_back(data.images[i]);
  if (const int64_t left = data.num_images() - part.num_images(); left > 0)
    part.notes["images of other splits, left out"] += left;
  return part;
}

}  // namespace

Dataset Dataset::subset(const std::string& split) const {
  Indices found;
  for (int64_t i = 0; i < num_images(); ++i) {
    if (images[i].split == split) found.push_back(i);
  }
  if (found.empty())
    fail<UsageError>("{}: it has no split \"{}\", only: {}", source.string(), split,
                     fmt::join(splits(), ", "));
  return keep(*this, found);
}

Dataset training_split(const Dataset& data) {
  if (!has_several_splits(data)) return data;
  const Indices images = first_of(data, {"train", ""});
  if (images.empty())
    fail<UsageError>("{}: it has no split to train on, only: {}", data.source.string(),
                     fmt::join(data.splits(), ", "));
  return keep(data, images);
}

std::optional<Dataset> validation_split(const Dataset& data) {
  const Indices images = first_of(data, {"val"});
  if (images.empty() || !has_several_splits(data)) return {};
  return keep(data, images);
}

Dataset scored_split(const Dataset& data) { return keep(data, scored_images(data)); }

Indices scored_images(const Dataset& data) {
  if (has_several_splits(data)) return first_of(data, {"val", "test", "", "train"});
  Indices all(data.images.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace firesight
