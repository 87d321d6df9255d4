#include "nn/calibration.hpp"

#include <complex>

#include "core/fail.hpp"
#include "core/staging/staging.hpp"
#include "firesight/change.hpp"
#include "nn/input.hpp"
#include "nn/model_access.hpp"
#include "nn/onednn.hpp"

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

std::optional<Image> made_up_change(Stage& stage, uint64_t seed) {
  Random random(seed);
  stage.earlier = Image(stage.frame.view());
  change_light(stage, random);
  add_plume(stage, random);
  return change_between(stage.frame, *stage.earlier);
}

/// Widens each layer's range in `weights` to what it shows on `picture(0)` and onward. With
/// `paired`, each is seen with a plume that has just appeared on it.
template <class Picture>
Weights with_ranges(Weights weights, Network& network, int64_t count, const Picture& picture,
                    bool paired = false) {
  std::deque<Conv>& convs = network.layers().convs();
  std::vector<std::vector<Range>> seen(convs.size(), std::vector<Range>(count));
  for (int64_t i = 0; i < count; ++i) {
    for (size_t c = 0; c < convs.size(); ++c) {
      convs[c].observer = [&range = seen[c][i]](const Activation& y) { widen(range, y); };
    }
    Stage stage{picture(i)};
    const std::optional<Image> change = paired ? made_up_change(stage, i) : std::nullopt;
    static_cast<void>(network.outputs(network.input(stage.frame, change), stage.frame.size()));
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

/// The backbone's output.
at::Tensor features(Network& network, const ImageView& image) {
  at::Tensor last;
  for (Conv& conv : network.layers().convs()) {
    if (conv.spec.stage == 4) conv.observer = [&](const Activation& y) { last = y.floats(); };
  }
  static_cast<void>(network.trunk(network.input(image)));
  for (Conv& conv : network.layers().convs()) conv.observer = {};
  return last;
}

}  // namespace

void Model::calibrate(const std::vector<ImageView>& images, const ProgressCallback& progress) {
  if (images.empty()) fail<UsageError>("calibration needs at least one image");
  const c10::NoGradGuard no_grad;
  const auto network = ModelAccess::network(*this);
  network->prepare_for_inference();
  const int64_t count = std::ssize(images);
  const auto picture = [&](int64_t i) {
    if (progress) progress({"calibrate", i, count, {}});
    return resize(images[i], architecture_.input_size(images[i].size));
  };
  Weights weights = with_ranges(uncalibrated(*weights_), *network, count, picture);
  if (architecture_.reference)
    weights = with_ranges(weights, *network, count, picture, /*paired=*/true);
  ModelAccess::set_weights(*this, weights);
}

bool Model::calibrated() const {
  const auto network = ModelAccess::network(*this);
  return std::ranges::all_of(network->layers().convs(),
                             [](const Conv& conv) { return conv.range.has_value(); });
}

std::optional<Model> calibrated_without_images(const Model& model) {
  std::vector<Image> pictures;
  pictures.reserve(kStandIns);
  for (int seed = 0; seed < kStandIns; ++seed) pictures.push_back(dead_leaves(seed));
  const auto exact = ModelAccess::network(model);
  exact->prepare_for_inference();
  Model calibrated = model;
  Weights weights = with_ranges(uncalibrated(ModelAccess::weights(model)), *exact, kStandIns,
                                [&](int64_t i) { return pictures[i]; });
  // Real objects excite the deep layers more than these pictures do, so those get headroom. A
  // convolutional head may be silent on them, and so finds its ranges anew on every image.
  for (const Conv& conv : exact->layers().convs()) {
    if (conv.spec.stage == kHeadStage && !conv.spec.linear) {
      weights.erase(conv.name + ".range");
    } else {
      weights.at(conv.name + ".range").mul_(kHeadroom.at(conv.spec.stage));
    }
  }
  ModelAccess::set_weights(calibrated, std::move(weights));

  const auto rounded = ModelAccess::network(calibrated);
  rounded->prepare_for_inference(onednn::type_beside_int8(), /*int8=*/true);
  const Image trial = dead_leaves(kStandIns);
  const at::Tensor expected = features(*exact, trial);
  const at::Tensor error = (features(*rounded, trial) - expected).norm() / expected.norm();
  if (!(error.item<double>() <= kMaxError)) return {};
  return calibrated;
}

}  // namespace firesight
