#include "firesight/data/predict.hpp"

#include "base/fail.hpp"
#include "base/ordered_pool.hpp"
#include "firesight/data/splits.hpp"

namespace firesight {

namespace {

Image draw_collage(const Dataset& data, const LabelledImage& collage,
                   const ImageLoader& load_image) {
  constexpr uint8_t kGrey = 114;
  Image canvas(collage.size);
  std::fill_n(canvas.row(0), canvas.stride() * collage.size.height, kGrey);
  const Size cell{collage.size.width / 2, collage.size.height / 2};
  const auto mirrored = [](int at, int length) {
    return at / length % 2 == 0 ? at % length : length - 1 - at % length;
  };
  for (int i = 0; i < 4; ++i) {
    const Image part = load_labelled_image(data, collage.parts.at(i), load_image);
    const auto [width, height] = part.size();
    const Size shown = collage.parts[i].annotations.empty()
                           ? cell
                           : Size{std::min(width, cell.width), std::min(height, cell.height)};
    for (int y = 0; y < shown.height; ++y) {
      const uint8_t* from = part.view().row(mirrored(y, height));
      uint8_t* to = canvas.row(i / 2 * cell.height + y) + ptrdiff_t{3} * (i % 2) * cell.width;
      const int straight = std::min(width, shown.width);
      to = std::copy_n(from, 3 * straight, to);
      for (int x = straight; x < shown.width; ++x)
        to = std::copy_n(from + ptrdiff_t{3} * mirrored(x, width), 3, to);
    }
  }
  return canvas;
}

}  // namespace

Image load_labelled_image(const Dataset& data, const LabelledImage& image,
                          const ImageLoader& load_image) {
  if (!image.parts.empty()) return draw_collage(data, image, load_image);
  const std::filesystem::path path = data.path_of(image);
  Image pixels = load_image(path);
  if (image.size != Size{} && image.size != pixels.size()) {
    fail("{}: upright, it is {} x {} pixels, but {} labels it as {} x {}", path.string(),
         pixels.size().width, pixels.size().height, data.source.string(), image.size.width,
         image.size.height);
  }
  return pixels;
}

std::vector<Prediction> predict(const Detector& detector, const Dataset& data,
                                const ImageLoader& load_image, const ProgressCallback& progress,
                                bool fold, const EarlierFrames* earlier) {
  const auto labels = fold ? std::vector<std::optional<int>>(detector.class_names().size(), 0)
                           : data.labels_for(detector.class_names());
  const std::vector<int64_t> scored = scored_images(data);
  const int64_t count = std::ssize(scored);
  const ThreadPlan plan(detector.info().threads, count);
  OrderedPool<Detections> pool(plan.workers, count, [&](int64_t job) {
    const int64_t i = scored[job];
    const Image image = load_labelled_image(data, data.images[i], load_image);
    std::optional<Image> reference;
    if (const auto frame =
            earlier != nullptr ? earlier->reference_for(data.images[i]) : std::nullopt) {
      reference = load_labelled_image(*frame->data, *frame->image, load_image);
      if (reference->size() != image.size()) reference.reset();
    }
    return detector.detect(
        image,
        {.threshold = kScoringThreshold, .reference = reference, .threads = plan.threads_each});
  });
  std::vector<Prediction> predictions;
  int64_t image = 0;
  const auto tick = [&] {
    if (progress) progress({"validate", image, count, {}});
  };
  for (; const auto detections = pool.next(tick); ++image) {
    for (const auto& [box, score, label] : *detections) {
      if (const std::optional<int> own = labels.at(label)) {
        predictions.push_back({scored[image], *own, CocoBox::from(box), score});
      }
    }
  }
  return predictions;
}

}  // namespace firesight
