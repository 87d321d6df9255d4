#include "pipeline/picture.hpp"

#include "base/fail.hpp"
#include "firesight/base/file.hpp"
#include "firesight/detect/roi_refinement.hpp"
#include "firesight/net/http.hpp"

namespace firesight {
namespace {

/// It runs on a worker, which leaves this thread free to be cancelled through `progress`.
std::string download(const std::string& url, const ProgressCallback& progress) {
  OrderedPool<std::string> pool(1, [&, started = false](const std::stop_token& stop) mutable {
    const auto job = [&url, stop] { return http_get(url, kMaxImageBytes, {.stop = stop}); };
    return std::exchange(started, true) ? OrderedPool<std::string>::Job() : job;
  });
  return *pool.next([&] {
    if (progress) progress({"download", 0, 1, {}});
  });
}

/// A picture's bytes, fetched once, and its pixels.
class Loaded {
 public:
  Loaded(const Picture& picture, const ProgressCallback& progress) {
    if (const auto* view = std::get_if<ImageView>(&picture)) {
      pixels = *view;
      full_size = view->size;
    } else if (const auto* encoded = std::get_if<Encoded>(&picture)) {
      bytes_ = encoded->bytes;
    } else {
      const std::string source = std::get<std::filesystem::path>(picture).string();
      name_ = redact(source);
      const auto fetch = [&] { return download(source, progress); };
      file_ = is_url(source) ? naming(name_, fetch) : read_file(source, kMaxImageBytes);
      bytes_ = file_;
    }
  }
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;

  template <class Decode>
  void decode(const Decode& decode_bytes) {
    if (!bytes_) return;
    decoded = naming(name_, [&] { return decode_bytes(*bytes_); });
    pixels = decoded.pixels;
    full_size = decoded.full_size;
  }

  void decode_whole() {
    decode([](std::string_view bytes) { return decode_image(bytes); });
  }

  ImageView pixels;
  Size full_size;
  DecodedImage decoded;  ///< Owns `pixels`, unless they came as pixels.

 private:
  std::string name_ = "the encoded picture", file_;
  std::optional<std::string_view> bytes_;
};

Detections detect_picture(const Detector& detector, const Picture& picture, DetectOptions options,
                          std::optional<Picture> reference) {
  options.check();
  LargePictureTurn turn;
  const auto reduced = [&](std::string_view bytes) {
    return decode_for(detector, bytes, options, turn, reference || options.reference);
  };
  Loaded image(picture, options.progress);
  image.decode(reduced);
  if (!reference && options.reference) reference = *options.reference;
  if (!reference) return detect_reduced(detector, image.pixels, image.full_size, options);

  Loaded before(*reference, options.progress);
  before.decode(reduced);
  // Only JPEG can be reduced, so a mixed pair meets at full size, as does a mismatched one.
  if (before.pixels.size != image.pixels.size || before.full_size != image.full_size) {
    image.decode_whole();
    before.decode_whole();
  }
  options.reference = before.pixels;
  return detect_reduced(detector, image.pixels, image.full_size, options);
}

}  // namespace

DecodedImage decode_for(const Detector& detector, std::string_view bytes,
                        const DetectOptions& options, LargePictureTurn& turn, bool with_reference) {
  constexpr int64_t kLargePixels = 26'000'000;
  static std::mutex large_picture;
  return decode_image(bytes, [&](Size full) {
    if (!turn && int64_t{full.width} * full.height > kLargePixels) {
      turn = LargePictureTurn(large_picture);
    }
    if (options.tile > 0) return full;
    return with_reference ? size_with_reference(detector, full) : detector.input_size(full);
  });
}

Image read_picture(const Picture& picture, const ProgressCallback& progress) {
  if (const auto* view = std::get_if<ImageView>(&picture)) return Image(*view);
  Loaded loaded(picture, progress);
  loaded.decode_whole();
  return loaded.decoded.pixels;
}

Detections detect_reduced(const Detector& detector, const ImageView& pixels, Size full_size,
                          const DetectOptions& options) {
  return rescale(detector.detect(pixels, options), pixels.size, full_size);
}

Detections detect(const Detector& detector, const Picture& picture, const DetectOptions& options,
                  const std::optional<Picture>& reference) {
  return detect_picture(detector, picture, options, reference);
}

std::vector<Detections> detect_all(const Detector& detector, const std::vector<Picture>& pictures,
                                   const DetectOptions& options) {
  options.check();
  std::vector<Detections> results;
  if (pictures.empty()) return results;
  const ThreadPlan plan(options.threads > 0 ? options.threads : detector.info().threads,
                        std::ssize(pictures));
  auto next = pictures.begin();
  using Pool = OrderedPool<Detections>;
  Pool pool(plan.workers, [&](const std::stop_token& stop) -> Pool::Job {
    if (next == pictures.end()) return {};
    return [&, stop, picture = next++] {
      return detect_picture(detector, *picture, for_worker(options, plan, stop), {});
    };
  });
  const auto tick = [&] {
    if (options.progress) {
      options.progress({"detect", std::ssize(results), std::ssize(pictures), {}});
    }
  };
  while (auto found = pool.next(tick)) results.push_back(std::move(*found));
  return results;
}

DetectOptions for_worker(DetectOptions options, const ThreadPlan& plan,
                         const std::stop_token& stop) {
  options.threads = plan.threads_each;
  options.progress = [stop](const Progress&) {
    if (stop.stop_requested()) fail("cancelled");
  };
  return options;
}

}  // namespace firesight
