/// The kinds of FrameSource.
#pragma once

#include "firesight/pipeline/cameras.hpp"

namespace firesight {

/// A picture file's bytes, to be decoded when needed. Errors start with `name`, if there is one.
Frame encoded_frame(std::string bytes, double time, const std::string& name = {});

std::shared_ptr<FrameSource> network_source(const std::string& url, const Camera& camera);
std::shared_ptr<FrameSource> video_source(const std::filesystem::path& path, const Camera& camera);
std::shared_ptr<FrameSource> folder_source(const std::filesystem::path& path, const Camera& camera);

Image read_view_picture(const std::filesystem::path& path);

/// The pictures in a folder at any depth, but for hidden ones and thumbnails.
std::vector<std::filesystem::path> pictures_in(const std::filesystem::path& folder);

}  // namespace firesight
