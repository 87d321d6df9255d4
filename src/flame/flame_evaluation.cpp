#include "firesight/flame_evaluation.hpp"

#include <chrono>
#include <cmath>

#include "base/fail.hpp"
#include "flame/flame_baselines.hpp"

namespace firesight {
namespace {

using Method = std::pair<std::string, std::function<Mask(const ImageView&)>>;

std::vector<Method> fit_methods(const MaskedFrame& first, FlameOptions options) {
  const SplitColours colours(first.image, first.flame);
  if (colours.flame.empty() || colours.background.empty())
    fail("the first frame's mask must have both flame and background");
  const auto full = FlameDetector::fit(first.image, first.flame, options);
  options.background = false;
  const auto one_class = FlameDetector::fit(first.image, first.flame, options);
  const auto svm = std::make_shared<ColourTable>(two_class_svm(colours, options), options.threads);
  return {{"firesight", [=](const ImageView& frame) { return full->mask(frame); }},
          {"table", [=](const ImageView& frame) { return full->table().mask(frame); }},
          {"one-class", [=](const ImageView& frame) { return one_class->mask(frame); }},
          {"two-class SVM", [=](const ImageView& frame) { return svm->mask(frame); }},
          {"YCbCr rule", ycbcr_rule},
          {"k-medoids", [flame = mean_colour(colours.flame), seed = options.seed](
                            const ImageView& frame) { return k_medoids(frame, flame, seed); }}};
}

FlameScore score(const Method& method, const MaskedFrame& frame) {
  const auto start = std::chrono::steady_clock::now();
  const Mask found = method.second(frame.image);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const auto shared = static_cast<double>(shared_area(found, frame.flame));
  const auto truth = static_cast<double>(frame.flame.area());
  const double others = static_cast<double>(found.bytes().size()) - truth;
  return {shared / truth, (static_cast<double>(found.area()) - shared) / others,
          truth > 0 ? iou(found, frame.flame) : std::nan(""), found.area_ratio(), time.count()};
}

FlameScore mean_of(const std::vector<FlameScore>& frames) {
  FlameScore mean;
  for (const auto field : {&FlameScore::tp_rate, &FlameScore::fp_rate, &FlameScore::iou,
                           &FlameScore::area, &FlameScore::seconds}) {
    double count = 0;
    for (const FlameScore& frame : frames) {
      if (std::isnan(frame.*field)) continue;
      mean.*field += frame.*field;
      ++count;
    }
    mean.*field /= count;
  }
  return mean;
}

}  // namespace

FlameReport evaluate_flame(const std::function<std::optional<MaskedFrame>()>& next,
                           const FlameOptions& options, const ProgressCallback& progress) {
  const std::optional<MaskedFrame> first = next();
  std::optional<MaskedFrame> frame = first ? next() : std::nullopt;
  if (!frame) fail("the protocol needs a frame to fit on, and at least one more to test on");
  const std::vector<Method> methods = fit_methods(*first, options);
  FlameReport report{{}, {}, *first};
  for (const Method& method : methods) report.methods.push_back({method.first, {}, {}});
  for (; frame; frame = next()) {
    if (progress) progress({"evaluate", std::ssize(report.true_area), 0, {}});
    for (size_t i = 0; i < methods.size(); ++i)
      report.methods[i].frames.push_back(score(methods[i], *frame));
    report.true_area.push_back(frame->flame.area_ratio());
  }
  for (FlameMethodReport& method : report.methods) method.mean = mean_of(method.frames);
  return report;
}

}  // namespace firesight
