#include "firesight/flame.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "firesight/base/file.hpp"
#include "flame/colour_contrast.hpp"
#include "flame/colour_grid.hpp"
#include "flame/flame_context.hpp"
#include "flame/kernel_sum_file.hpp"

namespace firesight {
namespace {

constexpr auto kFlameKey = "firesight.flame";
constexpr double kOneClassNu = 0.1;
constexpr double kOneClassGamma = 20;
constexpr double kContrastGamma = 400;
constexpr double kLeastContextIou = 0.8;  // as a share of the table's, on the frame that it learnt

void check(const FlameOptions& options, size_t flame_pixels) {
  if (flame_pixels == 0) fail<UsageError>("there are no flame pixels to learn from");
  check_range("max_pixels", options.max_pixels, 1, 20'000);
  check_range("min_area", options.min_area, 1, 1e9);
  if (options.gamma) check_range("gamma, for colours from 0 to 1,", *options.gamma, 1e-6, 1e6);
}

std::shared_ptr<FlameDetector> one_class(std::span<const Colour> flame,
                                         const FlameOptions& options) {
  return std::make_shared<FlameDetector>(describe(flame, kOneClassNu, kOneClassGamma, options),
                                         nullptr, options.min_area, options.threads);
}

}  // namespace

FlameDetector::FlameDetector(KernelSum colours, std::shared_ptr<const FlameContext> context,
                             int min_area, int threads)
    : Detector({{"flame"}, {1}, 0.5F, threads_or_all(threads), "cpu", "exact"}),
      colours_(std::move(colours)),
      context_(std::move(context)),
      min_area_(min_area) {
  support_colours(colours_);  // a file's faults show now
  if (!context_) static_cast<void>(table());
}

const ColourTable& FlameDetector::table() const {
  std::call_once(table_made_, [&] { table_.emplace(colours_, info().threads); });
  return table_.value();
}

std::shared_ptr<FlameDetector> FlameDetector::fit(Points<uint8_t> rgb,
                                                  const FlameOptions& options) {
  if (rgb.dimensions != 3) fail<UsageError>("a pixel has 3 values, not {}", rgb.dimensions);
  check(options, rgb.count);
  std::vector<Colour> flame(rgb.count);
  std::memcpy(flame.data(), rgb.data, 3 * rgb.count);
  return one_class(flame, options);
}

std::shared_ptr<FlameDetector> FlameDetector::fit(const ImageView& frame, const Mask& flame,
                                                  const FlameOptions& options) {
  const SplitColours split(frame, flame);
  check(options, split.flame.size());
  if (!options.background || split.background.empty()) return one_class(split.flame, options);

  const auto detector = std::make_shared<FlameDetector>(
      ColourContrast(split, kContrastGamma, options).decision(split), nullptr, options.min_area,
      options.threads);
  const auto context = options.context ? FlameContext::fit(frame, flame, options) : nullptr;
  if (context && iou(context->mask(frame, Channels::kRgb), flame) >=
                     kLeastContextIou * iou(detector->mask(frame), flame)) {
    detector->context_ = context;
  }
  return detector;
}

Mask FlameDetector::mask(const ImageView& frame, Channels channels) const {
  return context_ ? context_->mask(frame, channels) : table().mask(frame, channels);
}

FlameResult FlameDetector::find(const ImageView& frame, std::optional<float> threshold,
                                Channels channels) const {
  DetectOptions{.threshold = threshold}.check();
  FlameResult result{mask(frame, channels), {}};
  for (const auto& [box, area] : find_regions(result.mask)) {
    const float score = static_cast<float>(area) / static_cast<float>(area + min_area_);
    if (score < threshold.value_or(info().threshold) || result.regions.size() == kMaxBoxes) break;
    result.regions.push_back({box, score});
  }
  return result;
}

Detections FlameDetector::predict(const Query& query) const {
  return find(query.image, query.threshold).regions;
}

TensorFile FlameDetector::to_file() const {
  TensorFile extra;
  Json about{{"min_area", min_area_}};
  if (context_) about["context"] = context_->store(extra);
  TensorFile file = store_sum(colours_, kFlameKey, about);
  file.tensors.merge(extra.tensors);
  file.owners.insert(file.owners.end(), extra.owners.begin(), extra.owners.end());
  return file;
}

std::shared_ptr<FlameDetector> FlameDetector::from_file(const TensorFile& file, int threads) {
  return with_json_errors([&] {
    const auto [sum, about] = read_sum(file, kFlameKey, "a flame");
    const int min_area = about.at("min_area");
    if (min_area < 1) fail("its min_area is below 1");
    const auto context =
        about.contains("context") ? FlameContext::read(file, about.at("context")) : nullptr;
    return std::make_shared<FlameDetector>(sum, context, min_area, threads);
  });
}

std::shared_ptr<FlameDetector> FlameDetector::load(const std::filesystem::path& path, int threads) {
  const TensorFile file = TensorFile::read(path);
  return naming(path.string(), [&] { return from_file(file, threads); });
}

bool FlameDetector::is_stored_at(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         read_head(path, 4096).find(fmt::format("\"{}\":", kFlameKey)) != std::string::npos;
}

}  // namespace firesight
