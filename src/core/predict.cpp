#include "firesight/predict.hpp"

#include "core/fail.hpp"
#include "core/ordered_pool.hpp"

namespace firesight {

Image load_labelled_image(const Dataset& data, const LabelledImage& image,
                          const ImageLoader& load_image) {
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
                                const ImageLoader& load_image, const ProgressCallback& progress) {
  const auto labels = data.labels_for(detector.class_names());
  const ThreadPlan plan(detector.info().threads, data.num_images());
  OrderedPool<Detections> pool(plan.workers, data.num_images(), [&](int64_t i) {
    return detector.detect(load_labelled_image(data, data.images[i], load_image),
                           {.threshold = kScoringThreshold, .threads = plan.threads_each});
  });
  std::vector<Prediction> predictions;
  int64_t image = 0;
  const auto tick = [&] {
    if (progress) progress({"validate", image, data.num_images(), {}});
  };
  for (; const auto detections = pool.next(tick); ++image) {
    for (const auto& [box, score, label] : *detections) {
      if (const std::optional<int> own = labels.at(label)) {
        predictions.push_back({image, *own, CocoBox::from(box), score});
      }
    }
  }
  return predictions;
}

}  // namespace firesight
