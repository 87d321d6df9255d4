/// Pictures and video of the frames in made_frames.hpp.
#pragma once

#include "firesight/media/image_io.hpp"
#include "firesight/media/video.hpp"
#include "made_frames.hpp"

namespace made {

inline std::filesystem::path picture_file(const std::filesystem::path& path, bool fire,
                                          unsigned number = 0) {
  std::filesystem::create_directories(path.parent_path());
  firesight::write_image(path, frame(0, number, fire));
  return path;
}

/// A frame a second, with a fire for each "F" of `plot`.
inline std::filesystem::path video_file(const std::filesystem::path& path, std::string_view plot) {
  firesight::VideoWriter writer(path, kSize);
  for (unsigned i = 0; i < plot.size(); ++i) writer.write(frame(0, i, plot[i] == 'F'), i);
  writer.finish();
  return path;
}

/// A frame a minute, named as in FIgLib, with the ignition at the third.
inline void fire_folder(const std::filesystem::path& folder, std::string_view plot) {
  for (int i = 0; i < std::ssize(plot); ++i) {
    const int offset = 60 * (i - 2);
    const std::string name = std::to_string(1'465'065'600 + offset) + (offset < 0 ? "_-" : "_+") +
                             std::to_string(100'000 + std::abs(offset)).substr(1) + ".png";
    picture_file(folder / name, plot[i] == 'F', i);
  }
}

}  // namespace made
