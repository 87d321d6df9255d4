#include "nn/train/mining.hpp"

namespace firesight {
namespace {

constexpr size_t kOneIn = 10;

/// Each image's best box, the surest first.
std::vector<Prediction> worst_first(std::vector<Prediction> found) {
  std::ranges::stable_sort(found, std::greater{}, &Prediction::score);
  std::set<int64_t> seen;
  std::erase_if(found, [&](const Prediction& each) { return !seen.insert(each.image).second; });
  return found;
}

}  // namespace

std::vector<FalseAlarm> mine_false_alarms(const std::vector<Dataset>& sets,
                                          const TrainOptions& options,
                                          const ImageLoader& load_image,
                                          const ProgressCallback& progress) {
  if (options.augment.mining == 0) return {};
  const auto detector =
      load_detector(options.start.value(), {options.device, "auto", options.threads});
  const EarlierFrames earlier(sets);
  const auto report = [&](const Progress& at) { progress({"mine", at.done, at.total, {}}); };
  std::vector<FalseAlarm> alarms;
  for (const Dataset& data : sets) {
    std::vector<const LabelledImage*> originals;
    Dataset empty = data;
    empty.images.clear();
    for (const LabelledImage& image : data.images) {
      if (!image.annotations.empty()) continue;
      originals.push_back(&image);
      empty.images.push_back(image);
    }
    std::vector<Prediction> found =
        worst_first(predict(*detector, empty, load_image, report, true,
                            detector->info().takes_reference ? &earlier : nullptr));
    found.resize(std::min(found.size(), (originals.size() + kOneIn - 1) / kOneIn));
    for (const Prediction& each : found)
      alarms.push_back({{&data, originals.at(each.image)}, each.box.corners()});
  }
  return alarms;
}

}  // namespace firesight
