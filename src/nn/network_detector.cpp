// A network as a Detector.
#include "core/fail.hpp"
#include "nn/device.hpp"
#include "nn/input.hpp"
#include "nn/model_access.hpp"
#include "nn/onednn.hpp"

namespace firesight {
namespace {

class NetworkDetector final : public Detector {
 public:
  NetworkDetector(DetectorInfo info, Architecture architecture, std::unique_ptr<Network> network)
      : Detector(std::move(info)),
        architecture_(std::move(architecture)),
        network_(std::move(network)) {}

  [[nodiscard]] Size input_size(Size image) const override {
    return architecture_.input_size(image);
  }

 protected:
  [[nodiscard]] Detections predict(const Query& query) const override {
    const c10::InferenceMode inference;
    const ThreadScope threads(choose_threads(query.threads));
    const Size size = input_size(query.image.size);
    if (size == query.image.size) return network_->predict(query.image, query.threshold);
    return rescale(network_->predict(resize(query.image, size), query.threshold), size,
                   query.image.size);
  }

 private:
  Architecture architecture_;
  std::unique_ptr<Network> network_;
};

bool choose_int8(const std::string& precision, const Model& model, at::Device device) {
  if (precision == "fp32") return false;
  if (precision != "auto" && precision != "int8") {
    fail<UsageError>("precision must be auto, fp32 or int8, not \"{}\"", precision);
  }
  const char* lack = nullptr;
  if (!model.calibrated()) {
    lack = "a calibrated model";
  } else if (!device.is_cpu() || !onednn::has_int8()) {
    lack = "device cpu, and an x86-64 CPU with VNNI";
  }
  if (lack != nullptr && precision == "int8") fail<UsageError>("precision int8 needs {}", lack);
  return lack == nullptr;
}

}  // namespace

std::shared_ptr<Detector> load_detector(const Model& model, const RunOptions& options) {
  check_range("threshold", model.threshold, 0, 1);
  const at::Device device = choose_device(options.device);
  const int threads = choose_threads(options.threads);
  const c10::InferenceMode inference;
  const ThreadScope scope(threads);
  const bool int8 = choose_int8(options.precision, model, device);
  auto network = ModelAccess::network(model, device);
  network->prepare_for_inference(int8);
  DetectorInfo info{model.class_names(), model.category_ids(),  model.threshold, threads,
                    device.str(),        int8 ? "int8" : "fp32"};
  return std::make_shared<NetworkDetector>(std::move(info), model.architecture(),
                                           std::move(network));
}

std::shared_ptr<Detector> load_detector(const std::filesystem::path& path,
                                        const RunOptions& options) {
  return load_detector(Model::load(path), options);
}

}  // namespace firesight
