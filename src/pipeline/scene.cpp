#include "firesight/pipeline/scene.hpp"

#include "base/fail.hpp"
#include "firesight/base/file.hpp"
#include "firesight/media/image_io.hpp"
#include "pipeline/sources.hpp"

namespace firesight::scene {
namespace fs = std::filesystem;
namespace {

constexpr int kLargestJpeg = 65'000;

std::shared_ptr<const std::string> encode(const fs::path& path, int side) {
  const std::string bytes = read_file(path, kMaxImageBytes);
  const auto needed = [side](Size full) {
    const double scale = std::min(1.0, 1.0 * side / std::max(full.width, full.height));
    return Size{static_cast<int>(full.width * scale), static_cast<int>(full.height * scale)};
  };
  return naming(path, [&] {
    return jpeg_data_url(encode_thumbnail(decode_image(bytes, needed).pixels, side));
  });
}

std::string describe(const Endpoint& endpoint, const ConnectOptions& options) {
  std::string text;
  const auto add = [&](std::string_view name, const auto& value) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, value);
  };
  if (endpoint.max_tokens > 0) add("max_tokens", endpoint.max_tokens);
  if (endpoint.temperature) add("temperature", *endpoint.temperature);
  if (options.max_side > 0) add("max_side", options.max_side);
  if (!endpoint.extra.empty()) add("extra", endpoint.extra);
  return text.empty() ? "default settings" : text;
}

}  // namespace

LanguageModel connect(const Endpoint& endpoint, const ConnectOptions& options) {
  check_range("concurrency", options.concurrency, 1, kMaxConcurrency);
  check_range("max_side", options.max_side, 0, kLargestJpeg);
  const int side = options.max_side > 0 ? options.max_side : kLargestJpeg;
  return {endpoint.model, describe(endpoint, options), options.concurrency,
          [side](const fs::path& path) { return encode(path, side); },
          [client = std::make_shared<ChatClient>(endpoint)](const ChatRequest& request,
                                                            const std::stop_token& stop) {
            return client->ask(request, stop);
          }};
}

std::vector<SceneImage> list_images(const fs::path& folder, const std::string& scenario,
                                    const ProgressCallback& progress) {
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    fail("{}: there is no such folder", redact(folder.string()));
  std::vector<SceneImage> images;
  for (const Source& source : list_sources({folder}, {}, progress).sources) {
    if (source.kind == Source::Kind::kUnreadable) fail("{}", source.error);
    if (source.kind != Source::Kind::kPicture) continue;
    const fs::path name = fs::path(source.location).lexically_relative(folder);
    if (scenario.empty() && !name.has_parent_path()) {
      fail<UsageError>("{}: each picture must lie in a folder that is named for its scenario",
                       source.location);
    }
    images.push_back({source.location, scenario.empty() ? name.begin()->string() : scenario, name});
  }
  if (images.empty()) fail("{}: it holds no pictures", folder.string());
  return images;
}

}  // namespace firesight::scene
