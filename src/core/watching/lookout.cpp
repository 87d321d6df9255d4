#include "firesight/lookout.hpp"

#include "core/checksum.hpp"
#include "core/field.hpp"
#include "core/watching/reference_frames.hpp"
#include "firesight/closer_look.hpp"

namespace firesight {
namespace {

constexpr size_t kRemembered = 16;

std::string fingerprint(const ImageView& image) {
  const int band = image.size.height / 12;
  Checksum sum;
  for (int y = band; y < image.size.height - band; ++y) {
    sum.add({reinterpret_cast<const char*>(image.row(y)), size_t{3} * image.size.width});
  }
  return sum.text();
}

/// Every so many pixels, about 400 across.
Image thinned(const ImageView& image) {
  const int step = std::max(1, std::min(image.size.width / 400, image.size.height));
  Image small(Size{image.size.width / step, image.size.height / step});
  for (int y = 0; y < small.size().height; ++y) {
    for (ptrdiff_t x = 0; x < small.size().width; ++x) {
      std::copy_n(image.row(y * step) + 3 * x * step, 3, small.row(y) + 3 * x);
    }
  }
  return small;
}

Sight judge_light(const Image& small) {
  constexpr float kDark = 30;
  constexpr float kDim = 70;
  const Field all = brightness(small);
  const Field grey = all.middleRows(all.rows() / 12, all.rows() - all.rows() / 12 * 2);
  const uint8_t* pixels = small.view().data;
  int64_t colour = 0;
  for (int64_t i = 0; i < all.size(); ++i) colour += std::abs(pixels[3 * i] - pixels[3 * i + 2]);
  const bool infrared = colour < 2 * all.size();
  if (grey.mean() < (infrared ? kDim : kDark)) return Sight::kNight;
  const Field smooth = halved(halved(grey));
  return (smooth - blurred(smooth)).abs().maxCoeff() < 2 ? Sight::kObscured : Sight::kDay;
}

}  // namespace

Frame Frame::of(const Image& image, double time) {
  return {time, [image](const auto&) { return Pixels{image, image.size()}; }};
}

struct Lookout::State {
  const Detector& detector;
  DetectOptions options;
  ReferenceFrames<Frame> references{};
  std::optional<Frame> used{};
  std::deque<std::string> fingerprints{};

  [[nodiscard]] Frame::Pixels decode(const Frame& frame) const {
    try {
      return frame.decode(
          [&](Size full) { return options.tile > 0 ? full : size_with_reference(detector, full); });
    } catch (const Error& error) {
      throw UndecodableError(error.what());
    }
  }
};

Lookout::Lookout(const Detector& detector, DetectOptions options)
    : state_(std::make_unique<State>(State{detector, std::move(options)})) {
  state_->options.check();
}

Lookout::~Lookout() = default;

const std::optional<Frame>& Lookout::reference() const { return state_->used; }

Sighting Lookout::look(const Frame& frame) {
  State& state = *state_;
  const auto [image, full_size] = state.decode(frame);
  Sighting result{frame.time, full_size, Sight::kRepeat, false, {}};
  const std::string print = fingerprint(image);
  if (std::ranges::count(state.fingerprints, print) > 0) return result;
  result.sight = judge_light(thinned(image));

  DetectOptions options = state.options;
  const auto earlier = state.references.next(
      frame.time, frame, image, [&](const Frame& kept) { return state.decode(kept).image; });
  result.moved = earlier.moved;
  state.used = earlier.picture;
  if (earlier.picture) options.reference = earlier.pixels;
  result.detections = rescale(state.detector.detect(image, options), image.size(), full_size);
  state.fingerprints.push_back(print);
  if (state.fingerprints.size() > kRemembered) state.fingerprints.pop_front();
  return result;
}

}  // namespace firesight
