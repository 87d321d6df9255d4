#include "firesight/data/dataset_check.hpp"

#include <unordered_map>

#include "base/checksum.hpp"
#include "base/ordered_pool.hpp"
#include "base/parallel.hpp"
#include "data/spelling.hpp"
#include "firesight/base/perceptual_hash.hpp"

namespace firesight {
namespace fs = std::filesystem;
namespace {

constexpr double kEdgeSlack = 0.02;  // of the image's side: labelling tools round outwards

using Hash = std::bitset<256>;

struct Opened {
  std::optional<Hash> hash;
  Size size;
  std::optional<Problem> problem;
};

struct Set {
  std::string name;
  Dataset data;
  std::vector<Opened> opened{};
};

Opened open(const Dataset& data, const LabelledImage& image, const ImageLoader& load_image) {
  const auto problem = [&](const char* kind, const std::string& detail) {
    return Problem{kind, image.file_name, detail};
  };
  std::error_code ignored;
  if (image.parts.empty() && !(data.has_path(image) && fs::exists(data.path_of(image), ignored))) {
    return {{},
            image.size,
            problem("missing image", data.has_path(image) ? data.path_of(image).string()
                                                          : "its folder was not found")};
  }
  try {
    const Image pixels = image.parts.empty() ? load_image(data.path_of(image))
                                             : load_labelled_image(data, image, load_image);
    Opened opened{PerceptualHash(pixels).hash(), pixels.size(), {}};
    if (image.size != Size{} && image.size != opened.size) {
      opened.problem =
          problem("wrong size",
                  fmt::format("labelled as {} x {}, but upright it is {} x {}", image.size.width,
                              image.size.height, opened.size.width, opened.size.height));
    }
    return opened;
  } catch (const Error& error) {
    return {{}, image.size, problem("unreadable image", error.what())};
  }
}

void check_boxes(const LabelledImage& image, Size size, SetSummary& summary) {
  std::set<std::tuple<int, double, double, double, double>> seen;
  for (const Annotation& label : image.annotations) {
    const auto [x, y, width, height] = label.box;
    const double over =
        size == Size{} ? 0
                       : std::max({-x / size.width, -y / size.height, (x + width) / size.width - 1,
                                   (y + height) / size.height - 1});
    const char* kind = nullptr;
    if (over > 1e-6 && over <= kEdgeSlack) ++summary.notes["boxes slightly over the edge, kept"];
    if (!seen.emplace(label.label, x, y, width, height).second) kind = "repeated box";
    if (over > kEdgeSlack) kind = "box outside the image";
    if (width * height <= 0) kind = "box without area";
    if (kind != nullptr)
      summary.problems.push_back(
          {kind, image.file_name, fmt::format("[{:g}, {:g}, {:g}, {:g}]", x, y, width, height)});
  }
}

SetSummary summarise(const Set& set) {
  SetSummary summary;
  summary.name = set.name;
  summary.images = set.data.num_images();
  summary.boxes = set.data.num_boxes();
  summary.notes = set.data.notes;
  std::set<std::string> scenes;
  std::set<std::pair<std::optional<fs::path>, std::string>> files;
  for (size_t i = 0; i < set.data.images.size(); ++i) {
    const LabelledImage& image = set.data.images[i];
    const Size size = image.size != Size{} ? image.size : set.opened[i].size;
    scenes.insert(image.group());
    summary.empty_images += image.annotations.empty() ? 1 : 0;
    ++summary
          .image_sizes[size == Size{} ? "unknown" : fmt::format("{}x{}", size.width, size.height)];
    if (set.opened[i].problem) summary.problems.push_back(*set.opened[i].problem);
    if (!files.emplace(image.folder, image.file_name).second)
      summary.problems.push_back({"repeated image", image.file_name, {}});
    check_boxes(image, size, summary);
    for (const Annotation& label : image.annotations) {
      ++summary.boxes_by_class[set.data.class_names.at(label.label)];
      ++summary.boxes_by_size[label.area < 32 * 32 ? 0 : label.area < 96 * 96 ? 1 : 2];
    }
  }
  for (const std::string& detail : misspelt_classes(summary.boxes_by_class))
    summary.problems.push_back({"misspelt class", set.name, detail});
  summary.scenes = std::ssize(scenes);
  return summary;
}

bool same_view(const Hash& a, const Hash& b) {
  return (a ^ b).count() <= PerceptualHash::kSameView;
}

/// Only hashes that agree on one of their 16 diagonals are compared, which keeps the search near
/// linear. That finds every pair within 15 bits, and nine in ten of those 31 apart.
std::vector<std::string> keys_of(const std::optional<Hash>& hash) {
  std::vector<std::string> keys;
  for (size_t diagonal = 0; hash && diagonal < 16; ++diagonal) {
    size_t key = diagonal;
    for (size_t i = 0; i < 16; ++i)
      key = key << 1 | ((*hash)[16 * i + (diagonal + i) % 16] ? 1 : 0);
    keys.push_back(std::to_string(key));
  }
  return keys;
}

/// Pairs images that share a key and that `agree`.
template <class Keys, class Agree>
Leak find_leak(const Set& first, const Set& second, const char* kind, const Keys& keys,
               const Agree& agree) {
  std::unordered_map<std::string, std::vector<size_t>> by_key;
  for (size_t i = 0; i < first.opened.size(); ++i) {
    for (const std::string& key : keys(first.data.images[i], first.opened[i]))
      by_key[key].push_back(i);
  }
  Leak leak{first.name, second.name, kind, {}};
  for (size_t i = 0; i < second.opened.size(); ++i) {
    for (const std::string& key : keys(second.data.images[i], second.opened[i])) {
      const std::vector<size_t>& others = by_key[key];
      const auto match = std::ranges::find_if(
          others, [&](size_t j) { return agree(first.opened[j].hash, second.opened[i].hash); });
      if (match == others.end()) continue;
      leak.files.emplace_back(second.data.images[i].file_name, first.data.images[*match].file_name);
      break;
    }
  }
  return leak;
}

std::array<Leak, 3> find_leaks(const Set& first, const Set& second) {
  const auto name = [](const LabelledImage& image, const Opened&) {
    return std::array{fs::path(image.file_name).filename().string()};
  };
  const auto scene = [](const LabelledImage& image, const Opened&) {
    std::vector keys{image.scene, video_of(image.file_name)};
    std::erase_if(keys, [](const std::string& key) { return key.empty() || key == "/"; });
    return keys;
  };
  const auto look = [](const LabelledImage&, const Opened& opened) { return keys_of(opened.hash); };
  const auto alike = [](const auto& a, const auto& b) { return !a || !b || same_view(*a, *b); };
  return {find_leak(first, second, "file", name, alike),
          find_leak(first, second, "video", scene, [](const auto&, const auto&) { return true; }),
          find_leak(first, second, "look", look, alike)};
}

}  // namespace

DataCheck check_datasets(const std::vector<Dataset>& sets, const ImageLoader& load_image,
                         const ProgressCallback& progress) {
  std::vector<Set> all;
  for (const Dataset& data : sets) {
    const std::vector<std::string> splits = data.splits();
    for (const std::string& split : splits) {
      const std::string name =
          data.source.string() + (splits.size() > 1 ? fmt::format(" ({})", split) : "");
      all.push_back({name, with_scenes(data.subset(split))});
      all.back().data.notes = split == splits.front() ? data.notes : Notes{};
    }
    if (splits.empty()) all.push_back({data.source, data});
  }
  DataCheck result;
  for (Set& set : all) {
    const int64_t count = set.data.num_images();
    if (load_image) {
      OrderedPool<Opened> pool(ThreadPlan(threads_or_all(0), count).workers, count, [&](int64_t i) {
        return open(set.data, set.data.images[i], load_image);
      });
      const auto tick = [&] {
        if (progress) progress({"check", std::ssize(set.opened), count, {}});
      };
      while (auto opened = pool.next(tick)) set.opened.push_back(std::move(*opened));
    }
    set.opened.resize(count);
    result.sets.push_back(summarise(set));
  }
  for (size_t second = 1; second < all.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      std::ranges::copy_if(find_leaks(all[first], all[second]), std::back_inserter(result.leaks),
                           [](const Leak& leak) { return !leak.files.empty(); });
    }
  }
  return result;
}

std::string fingerprint(const std::vector<const Dataset*>& sets) {
  Checksum sum;
  for (const Dataset* data : sets) {
    sum.add(std::to_string(data->num_images()));
    for (const LabelledImage& image : data->images) {
      sum.add(image.file_name);
      for (const Annotation& label : image.annotations) {
        const CocoBox& box = label.box;
        sum.add(fmt::format("{:a}{:a}{:a}{:a}{}", box.x, box.y, box.width, box.height,
                            data->class_names.at(label.label)));
      }
    }
  }
  return sum.text();
}

}  // namespace firesight
