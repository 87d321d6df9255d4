// Which images show the same thing, and keeping those on one side of a split.
#include <regex>

#include "base/fail.hpp"
#include "firesight/data/sequence.hpp"

namespace firesight {

std::string video_of(const std::string& file_name) {
  constexpr size_t kMaxName = 255;  // std::regex recurses over its input
  static const std::regex roboflow(R"((_[a-zA-Z]{3,4})?\.rf\.[0-9a-f]{32}$)");
  static const std::regex frame(
      R"((_(FR|SS)-\d+|[_ -]?[fF]rame[_ -]?\d+|(_(mp4|avi|mov|mkv))-\d+|_?\d{10}_[+-]?\d{5}|T\d\d[;:_-]\d\d[;:_-]\d\d)$)");
  const std::filesystem::path path(file_name);
  const std::string stem = path.stem().string().substr(0, kMaxName);
  const std::string plain = std::regex_replace(stem, roboflow, "");
  const std::string video = std::regex_replace(plain, frame, "");
  if (video == stem) return {};
  return video.empty() ? path.parent_path().generic_string() + '/' : video;
}

Dataset with_scenes(const Dataset& data) {
  Dataset named = data;
  for (LabelledImage& image : named.images) {
    if (image.scene.empty()) image.scene = video_of(image.file_name);
  }
  return named;
}

Dataset with_camera_days(const Dataset& data) {
  Dataset named = with_scenes(data);
  for (LabelledImage& image : named.images) {
    const auto name = image.scene.empty() ? parse_frame_name(image.file_name) : std::nullopt;
    if (name) image.scene = fmt::format("{} {}", name->camera, std::floor(name->time / 86400));
  }
  return named;
}

Split split_dataset(const Dataset& data, double share, uint64_t seed, bool by_scene, bool by_day) {
  Dataset keyed = data;
  if (by_scene) keyed = by_day ? with_camera_days(data) : with_scenes(data);
  for (int64_t i = 0; i < keyed.num_images(); ++i) {
    LabelledImage& image = keyed.images[i];
    if (!image.parts.empty()) fail<UsageError>("split before making collages, which mix scenes");
    image.split.clear();
    if (!by_scene) image.scene = std::to_string(i);
  }
  Split split = hold_out(keyed, share, seed);
  if (split.held_out.images.empty() && by_scene && by_day)
    return split_dataset(data, share, seed, by_scene, /*by_day=*/false);
  if (split.held_out.images.empty())
    fail("{}: nothing can be set aside; are all its images of one scene?", data.source.string());
  for (Dataset* part : {&split.kept, &split.held_out}) {
    for (LabelledImage& image : part->images) {
      if (!by_scene) image.scene = data.images[std::stoll(image.scene)].scene;
    }
  }
  return split;
}

}  // namespace firesight
