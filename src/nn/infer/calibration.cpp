#include "nn/infer/calibration.hpp"

#include <complex>

#include "base/fail.hpp"
#include "firesight/detect/change.hpp"
#include "nn/augment/painting.hpp"
#include "nn/infer/box_agreement.hpp"
#include "nn/kernels/input.hpp"
#include "nn/kernels/onednn.hpp"
#include "nn/models/model_access.hpp"

namespace firesight {
namespace {

constexpr int kStandIns = 3;
constexpr std::array kHeadroom{0.85, 0.85, 0.95, 1.15, 1.4, 1.6};  // by stage
constexpr double kMaxError = 0.2;  // of the backbone's output, as a share of its norm

/// A backbone's extremes are rare, so the median image's range serves it with finer steps. Past the
/// backbone the extremes are the objects themselves, and clipping them would lower their scores.
Range range_for(const Conv& conv, std::vector<Range> seen) {
  const size_t rank = conv.spec.stage < kHeadStage ? (seen.size() - 1) / 2 : 0;
  std::ranges::sort(seen, std::less{}, &Range::low);
  const float low = seen[rank].low;
  std::ranges::sort(seen, std::greater{}, &Range::high);
  return {low, seen[rank].high};
}

void widen(Range& range, const Activation& y) {
  const auto [low, high] =
      (y.values.dim() == 4 ? y.values.permute({0, 2, 3, 1}) : y.values).aminmax();
  range = {std::min(range.low, low.item<float>()), std::max(range.high, high.item<float>())};
}

std::optional<Image> made_up_change(Canvas& canvas, uint64_t seed) {
  Random random(seed);
  canvas.reference = Image(canvas.frame.view());
  change_light(canvas, random);
  add_plume(canvas, random);
  return change_between(canvas.frame, *canvas.reference);
}

/// Widens each layer's range in `weights` to what it shows on `picture(0)` and onward.
/// `with_reference` shows each with a plume that has just appeared on it.
template <class Picture>
Weights with_ranges(Weights weights, Network& network, int64_t count, const Picture& picture,
                    bool with_reference = false) {
  std::deque<Conv>& convs = network.layers().convs();
  std::vector<std::vector<Range>> seen(convs.size(), std::vector<Range>(count));
  for (int64_t i = 0; i < count; ++i) {
    for (size_t c = 0; c < convs.size(); ++c) {
      convs[c].observer = [&range = seen[c][i]](const Activation& y) { widen(range, y); };
    }
    Canvas canvas{picture(i)};
    const std::optional<Image> change = with_reference ? made_up_change(canvas, i) : std::nullopt;
    static_cast<void>(network.outputs(network.input(canvas.frame, change), canvas.frame.size()));
  }
  for (size_t c = 0; c < convs.size(); ++c) {
    convs[c].observer = {};
    const Range range = range_for(convs[c], seen[c]);
    at::Tensor& stored =
        weights.try_emplace(convs[c].name + ".range", at::zeros({2})).first->second;
    stored = at::tensor({std::min(range.low, stored[0].item<float>()),
                         std::max(range.high, stored[1].item<float>())});
  }
  return weights;
}

/// Shaded shapes of all sizes, the small over the large. Such pictures share the statistics of
/// photographs (Lee, Mumford and Huang, 2001), and so draw the same ranges from a network.
Image dead_leaves(uint64_t seed) {
  constexpr Size kSize{320, 256};
  Random random(seed);
  Image image = blank_image(kSize);
  for (int leaf = 1; leaf <= 150; ++leaf) {
    const double size = 200 / std::pow(leaf, 0.55);
    const double x0 = random.uniform(0, kSize.width);
    const double y0 = random.uniform(0, kSize.height);
    const auto turn = std::polar(1 / size, random.chance(0.6) ? random.uniform(0, 3.14) : 0);
    const double stretch = random.log_uniform(0.4, 2.5);
    const bool round = random.chance(0.6);
    const double level = random.uniform(0, 255);
    const double shading = random.uniform(-50, 50);
    std::array<double, 3> colour{};
    for (double& channel : colour) channel = level + random.uniform(-50, 50);
    for (int y = 0; y < kSize.height; ++y) {
      for (int x = 0; x < kSize.width; ++x) {
        const double u = ((x - x0) * turn.real() + (y - y0) * turn.imag()) / stretch;
        const double v = ((y - y0) * turn.real() - (x - x0) * turn.imag()) * stretch;
        if (round ? u * u + v * v > 1 : std::max(std::abs(u), std::abs(v)) > 0.8) continue;
        for (int c = 0; c < 3; ++c) {
          image.row(y)[3 * x + c] =
              static_cast<uint8_t>(std::clamp(colour[c] + shading * u, 0.0, 255.0));
        }
      }
    }
  }
  return resize(image, {512, 384});  // softens the edges
}

/// Ranges from pictures without objects are too narrow for real ones. So the deep layers get
/// headroom, and a convolutional head, which may be silent, finds its ranges anew on every image.
Model with_headroom(Model model, double least) {
  Weights weights = ModelAccess::weights(model);
  const auto network = ModelAccess::network(model);
  for (const Conv& conv : network->layers().convs()) {
    const std::string name = conv.name + ".range";
    if (conv.spec.stage == kHeadStage && !conv.spec.linear && !name.starts_with("backbone.change."))
      weights.erase(name);
    else
      weights.at(name) = weights.at(name) * std::max(least, kHeadroom.at(conv.spec.stage));
  }
  ModelAccess::set_weights(model, std::move(weights));
  return model;
}

/// A model, ready to be compared with itself in another precision.
class Trial {
 public:
  struct Result {
    at::Tensor features;  ///< The backbone's output.
    Detections boxes;
  };

  Trial(const Model& model, bool int8) : classes_(model), network_(ModelAccess::network(model)) {
    network_->prepare_for_inference(int8 ? onednn::type_beside_int8() : at::kFloat, int8);
  }

  /// The image must have the network's input size.
  Result run(const ImageView& image, float threshold) {
    Result result;
    std::deque<Conv>& convs = network_->layers().convs();
    for (Conv& conv : convs) {
      if (conv.spec.stage == 4)
        conv.observer = [&](const Activation& y) { result.features = y.floats(); };
    }
    const Activations trunk = network_->trunk(network_->input(image));
    for (Conv& conv : convs) conv.observer = {};
    result.boxes = classes_(network_->boxes(trunk, image.size, threshold));
    return result;
  }

 private:
  ReportedClasses classes_;
  std::unique_ptr<Network> network_;
};

double feature_error(const Trial::Result& exact, const Trial::Result& rounded) {
  return ((rounded.features - exact.features).norm() / exact.features.norm()).item<double>();
}

/// Gives each image at the model's input size, and reports it as progress.
auto input_pictures(const Model& model, const std::vector<ImageView>& images,
                    const ProgressCallback& progress) {
  return [&](int64_t i) {
    if (progress) progress({"calibrate", i, std::ssize(images), {}});
    return resize(images[i], model.architecture().input_size(images[i].size));
  };
}

}  // namespace

void require_int8() {
  if (onednn::has_int8()) return;
  const std::string& fault = onednn::int8_fault();
  fail<UsageError>("int8 cannot run here: {}", fault.empty() ? "it needs an x86-64 CPU" : fault);
}

Model with_measured_ranges(const Model& model, const std::vector<ImageView>& images,
                           const ProgressCallback& progress) {
  if (images.empty()) fail<UsageError>("calibration needs at least one image");
  const c10::NoGradGuard no_grad;
  const auto network = ModelAccess::network(model);
  network->prepare_for_inference();
  const int64_t count = std::ssize(images);
  const auto picture = input_pictures(model, images, progress);
  Weights weights =
      with_ranges(uncalibrated(ModelAccess::weights(model)), *network, count, picture);
  if (model.architecture().reference)
    weights = with_ranges(weights, *network, count, picture, /*with_reference=*/true);
  Model measured = model;
  ModelAccess::set_weights(measured, weights);
  return measured;
}

void Model::calibrate(const std::vector<ImageView>& images, const ProgressCallback& progress) {
  require_int8();
  check_range("threshold", threshold, 0, 1);
  const c10::NoGradGuard no_grad;
  Model measured = with_measured_ranges(*this, images, progress);
  const int64_t count = std::ssize(images);
  const auto picture = input_pictures(*this, images, progress);
  Trial exact(*this, /*int8=*/false);
  bool finds_any = false;
  for (int64_t i = 0; i < count && !finds_any; ++i)
    finds_any = !exact.run(picture(i), threshold).boxes.empty();
  if (!finds_any) measured = with_headroom(measured, 1);

  Trial rounded(measured, /*int8=*/true);
  BoxAgreement agreement(threshold);
  double error = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Image image = picture(i);
    const Trial::Result expected = exact.run(image, agreement.least_score());
    const Trial::Result found = rounded.run(image, agreement.least_score());
    agreement.add(expected.boxes, found.boxes);
    error += feature_error(expected, found) / static_cast<double>(count);
  }
  if (!agreement.holds() || !(error <= kMaxError)) {
    fail(
        "int8 would change this model's answers, so use it without calibrating: on these pictures "
        "{} of {} boxes differ from fp32's, and the backbone's output is off by {:.0f}%",
        agreement.changed(), agreement.boxes(), 100 * error);
  }
  *this = measured;
}

bool Model::calibrated() const {
  const auto network = ModelAccess::network(*this);
  return std::ranges::all_of(network->layers().convs(), [](const Conv& conv) {
    return conv.range.has_value() || conv.spec.stage == kHeadStage;
  });
}

std::optional<Model> calibrated_without_images(const Model& model) {
  std::vector<Image> pictures;
  pictures.reserve(kStandIns);
  for (int seed = 0; seed < kStandIns; ++seed) pictures.push_back(dead_leaves(seed));
  const auto network = ModelAccess::network(model);
  network->prepare_for_inference();
  Model measured = model;
  ModelAccess::set_weights(
      measured, with_ranges(uncalibrated(ModelAccess::weights(model)), *network, kStandIns,
                            [&](int64_t i) { return pictures[i]; }));
  Model calibrated = with_headroom(measured, 0);
  const Image image = dead_leaves(kStandIns);
  const double error = feature_error(Trial(model, /*int8=*/false).run(image, 1),
                                     Trial(calibrated, /*int8=*/true).run(image, 1));
  if (!(error <= kMaxError)) return {};
  return calibrated;
}

}  // namespace firesight
