// A network as a Detector.
#include <ATen/DLConvertor.h>
#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "firesight/detect/change.hpp"
#include "firesight/detect/roi_refinement.hpp"
#include "firesight/nn/device.hpp"
#include "nn/infer/batch_runner.hpp"
#include "nn/infer/calibration.hpp"
#include "nn/kernels/device.hpp"
#include "nn/kernels/input.hpp"
#include "nn/kernels/onednn.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

class NetworkDetector final : public Detector {
 public:
  NetworkDetector(DetectorInfo info, ReportedClasses classes, std::optional<float> nms,
                  std::unique_ptr<Network> network, std::vector<std::string> fallbacks)
      : Detector(std::move(info)),
        classes_(std::move(classes)),
        nms_(nms),
        network_(std::move(network)),
        batches_(*network_),
        fallbacks_(std::move(fallbacks)) {}

  [[nodiscard]] Size input_size(Size image) const override {
    return network_->architecture().input_size(image);
  }

  [[nodiscard]] const std::vector<std::string>& fallbacks() const { return fallbacks_; }
  [[nodiscard]] bool takes_batches() const { return !network_->int8(); }

  [[nodiscard]] std::vector<Detections> detect_batch(const at::Tensor& frames,
                                                     const DetectOptions& options) const {
    const c10::InferenceMode inference;
    const ThreadScope threads(options.threads > 0 ? options.threads : info().threads);
    auto results =
        batches_.run(frames, options.threshold.value_or(info().threshold), options.progress);
    for (Detections& found : results) found = with_class_names(std::move(found));
    return results;
  }

 protected:
  [[nodiscard]] Detections predict(const Query& query) const override {
    const at::Tensor frame = as_frames(query.image);
    const bool with_reference = query.reference && info().takes_reference;
    if (!network_->device().is_cpu() && !with_reference) {
      return detect_batch(frame, {.threshold = query.threshold, .threads = query.threads}).front();
    }
    const c10::InferenceMode inference;
    const ThreadScope threads(choose_threads(query.threads));
    const auto search = [&](const ImageView& image, const std::optional<ImageView>& change) {
      return network_->boxes(network_->trunk(network_->input(image, change)), image.size,
                             query.threshold);
    };
    const Size size = input_size(query.image.size);
    if (!with_reference)
      return with_class_names(
          rescale(search(as_image(resize(frame, size)), {}), size, query.image.size));

    const Size fine = size_with_reference(*this, query.image.size);
    const at::Tensor now = resize(frame, fine);
    const at::Tensor before = resize(as_frames(*query.reference), fine);
    const at::Tensor whole = resize(now, size);
    const std::optional<Image> change =
        change_between(as_image(whole), as_image(resize(before, size)));
    Detections found = rescale(search(as_image(whole), change), size, fine);
    // The fine pair is aligned again, as its shift differs slightly from the coarse one scaled up.
    if (const auto detail = change && fine != size ? change_between(as_image(now), as_image(before))
                                                   : std::nullopt) {
      found = refine_regions(std::move(found), as_image(now), *detail, search);
    }
    return with_class_names(rescale(std::move(found), fine, query.image.size));
  }

 private:
  [[nodiscard]] Detections with_class_names(Detections found) const {
    found = classes_(std::move(found));
    return nms_ ? nms_across_classes(std::move(found), *nms_) : found;
  }

  ReportedClasses classes_;
  std::optional<float> nms_;
  std::unique_ptr<Network> network_;
  mutable BatchRunner batches_;
  std::vector<std::string> fallbacks_;
};

/// The model to run in int8, or nothing where the precision is to be another. Drawn pictures cannot
/// show what int8 does to a model's boxes, so "auto" never relies on them.
std::optional<Model> for_int8(const Model& model, const std::string& precision, at::Device device) {
  if (precision == "auto" && device.is_cpu() && model.calibrated() && onednn::has_int8())
    return model;
  if (precision != "int8") return {};
  if (!device.is_cpu()) fail<UsageError>("precision int8 needs device cpu");
  require_int8();
  if (model.calibrated()) return model;
  if (model.provenance.contains(kImportedKey)) {
    if (auto calibrated = calibrated_without_images(model)) return calibrated;
  }
  fail<UsageError>("precision int8 needs a calibrated model");
}

void add_operator_faults(const Model& model, const std::string& precision,
                         std::vector<std::string>& fallbacks) {
  if (precision == "auto" && model.calibrated() && !onednn::int8_fault().empty())
    fallbacks.push_back("the model runs in fp32, several times more slowly: " +
                        onednn::int8_fault());
  if (!onednn::float_fault().empty())
    fallbacks.push_back("floating-point layers run more slowly: " + onednn::float_fault());
}

at::ScalarType float_type(const std::string& precision) {
  if (precision == "fp32") return at::kFloat;
  if (precision == "fp16") return at::kHalf;
  if (precision == "bf16") return at::kBFloat16;
  if (precision == "int8") return onednn::type_beside_int8();
  fail<UsageError>("precision must be auto, fp32, fp16, bf16 or int8, not \"{}\"", precision);
}

/// N x H x W x 3 over the same memory.
at::Tensor channels_last(at::Tensor frames) {
  const std::string given = fmt::format("{} of {}", fmt::join(frames.sizes().vec(), " x "),
                                        c10::toString(frames.scalar_type()));
  if (frames.dim() == 3) frames = frames.unsqueeze(0);
  if (frames.dim() != 4 || frames.scalar_type() != at::kByte ||
      (frames.size(3) != 3 && frames.size(1) != 3)) {
    fail<UsageError>("frames must be [N x] H x W x 3 or [N x] 3 x H x W of uint8 RGB, not {}",
                     given);
  }
  if (frames.size(3) != 3) frames = frames.permute({0, 2, 3, 1});
  check_image_size(frames.size(2), frames.size(1));
  return frames;
}

}  // namespace

std::shared_ptr<Detector> load_detector(const Model& model, const RunOptions& options) {
  check_range("threshold", model.threshold, 0, 1);
  if (options.nms) check_range("nms", *options.nms, 0, 1);
  DeviceChoice choice = resolve_device(options.device);
  const at::Device device(choice.device);
  const int threads = choose_threads(options.threads);
  const c10::InferenceMode inference;
  const ThreadScope scope(threads);
  teach_malloc_large_blocks();
  const std::optional<Model> int8 = for_int8(model, options.precision, device);
  std::string precision = int8 ? "int8" : options.precision;
  if (precision == "auto") precision = device.is_cuda() ? "fp16" : "fp32";
  auto network = ModelAccess::network(int8.value_or(model), device);
  network->prepare_for_inference(float_type(precision), int8.has_value());
  if (device.is_cpu()) add_operator_faults(model, options.precision, choice.fallbacks);
  const ReportedClasses classes(model);
  DetectorInfo info{classes.names,
                    classes.ids,
                    model.threshold,
                    threads,
                    device.str(),
                    precision,
                    model.architecture().reference};
  return std::make_shared<NetworkDetector>(std::move(info), classes, options.nms,
                                           std::move(network), std::move(choice.fallbacks));
}

std::vector<std::string> fallbacks(const Detector& detector) {
  const auto* network = dynamic_cast<const NetworkDetector*>(&detector);
  return network != nullptr ? network->fallbacks() : std::vector<std::string>();
}

std::shared_ptr<Detector> load_detector(const std::filesystem::path& path,
                                        const RunOptions& options) {
  return load_detector(Model::load(path), options);
}

std::vector<Detections> detect_frames(const Detector& detector, DLManagedTensor* frames,
                                      const DetectOptions& options) {
  const at::Tensor all = channels_last(at::fromDLPack(frames));
  options.check();
  if (all.size(0) == 0) return {};
  const auto* network = dynamic_cast<const NetworkDetector*>(&detector);
  if (network != nullptr && network->takes_batches() && options.tile == 0 && !options.reference) {
    return network->detect_batch(all, options);
  }
  std::vector<Detections> results;
  for (const at::Tensor& frame : all.split(1)) {
    if (options.progress) options.progress({"detect", std::ssize(results), all.size(0), {}});
    results.push_back(detector.detect(as_image(frame.cpu().contiguous()), options));
  }
  return results;
}

}  // namespace firesight
