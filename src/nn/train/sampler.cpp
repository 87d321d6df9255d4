#include "nn/train/sampler.hpp"

#include <numeric>

#include "firesight/detect/change.hpp"
#include "nn/kernels/input.hpp"
#include "nn/train/train_options.hpp"

namespace firesight {
namespace {

constexpr uint64_t kTypicalStream = ~uint64_t{0};
constexpr double kAimAtBox = 0.9;     // share of cuts that are placed to hold a box
constexpr float kMinVisible = 0.15F;  // a box of which less is left is dropped

/// Exposure, contrast, saturation and tint, as one affine map of the colours.
class Recolouring {
 public:
  Recolouring(const ImageView& image, double strength, Random& random) {
    const auto factor = [&](double spread) {
      return static_cast<float>(std::exp(random.uniform(-spread, spread) * strength));
    };
    const bool monochrome = random.chance(0.08 * strength);  // as many tower cameras are
    const float saturation = monochrome ? 0 : factor(0.5);
    const float contrast = factor(0.35);
    const float exposure = factor(0.3);
    const float mean = mean_level(image);
    for (int c = 0; c < 3; ++c) {
      const float gain = exposure * (monochrome ? 1 : factor(0.07));
      own_[c] = gain * contrast * saturation;
      grey_[c] = gain * contrast * (1 - saturation) / 3;
      offset_[c] = gain * (1 - contrast) * mean + 0.5F;
    }
  }

  void apply(const uint8_t* pixel, uint8_t* out) const {
    const auto sum = static_cast<float>(pixel[0] + pixel[1] + pixel[2]);
    for (int c = 0; c < 3; ++c) {
      const float value = own_[c] * static_cast<float>(pixel[c]) + grey_[c] * sum + offset_[c];
      out[c] = static_cast<uint8_t>(std::clamp(value, 0.F, 255.F));
    }
  }

  /// The same for a change between two frames, which an offset does not alter.
  [[nodiscard]] Recolouring of_change() const {
    Recolouring result = *this;
    for (int c = 0; c < 3; ++c) result.offset_[c] = kNoChange * (1 - own_[c] - 3 * grey_[c]) + 0.5F;
    return result;
  }

  /// Copies `part` to (x, y).
  void paste(const ImageView& part, bool flip, Image& target, int x, int y) const {
    const auto [width, height] = part.size;
    for (int row = 0; row < height; ++row) {
      uint8_t* to = target.row(y + row) + ptrdiff_t{3} * x;
      for (ptrdiff_t i = 0; i < width; ++i)
        apply(part.row(row) + 3 * (flip ? width - 1 - i : i), to + 3 * i);
    }
  }

 private:
  static float mean_level(const ImageView& image) {
    double sum = 0;
    for (int y = 0; y < image.size.height; ++y) {
      sum += std::accumulate(image.row(y), image.row(y) + ptrdiff_t{3} * image.size.width, 0);
    }
    return static_cast<float>(sum / 3 / image.size.width / image.size.height);
  }

  std::array<float, 3> own_{}, grey_{}, offset_{};
};

/// One axis of a cut: `length` pixels from `start` become `scaled` pixels.
struct Span {
  int start, length, scaled;

  /// The cut holds [low, high] where it can, and lies inside it where it cannot.
  Span(int full, int room, double scale, double low, double high, Random& random)
      : length(static_cast<int>(std::clamp<double>(room / scale, 1, full))),
        scaled(static_cast<int>(std::clamp<double>(std::round(length * scale), 1, room))) {
    start = std::clamp(static_cast<int>(random.uniform(high - length, low)), 0, full - length);
  }
};

}  // namespace

Sampler::Sampler(const std::vector<Dataset>& sets, const Architecture& architecture,
                 const TrainOptions& options, const ImageLoader& load_image,
                 const ProgressCallback& progress)
    : architecture_(architecture),
      options_(options),
      frames_(sets, options, load_image, mine_false_alarms(sets, options, load_image, progress)),
      crop_sizes_(options.augment.crop_sizes) {
  if (crop_sizes_.empty()) {
    for (const int twelfths : {5, 6, 8}) {
      crop_sizes_.push_back(std::max(1, architecture.long_side * twelfths / 12 / 32) * 32);
    }
  }
}

void Sampler::place(const SourceFrame& frame, int x, int y, Size room, Random& random,
                    Sample& sample) const {
  const Image& image = frame.image;
  const Size full = image.size();
  const Detections& labels = frame.objects;
  const double zoom = options_.augment.zoom;
  double scale = random.log_uniform(1 / zoom, zoom) * architecture_.input_size(full).width /
                 static_cast<double>(full.width);
  Box aim = full.bounds();
  if (!labels.empty()) {
    const Box box = random.pick(labels).box;
    const double fits =
        std::min(room.width / double{box.width()}, room.height / double{box.height()});
    scale = std::min(scale, fits * random.uniform(0.6, 1.2));
    if (random.chance(kAimAtBox)) aim = box;
  }
  aim = frame.decoy.value_or(aim);
  const double stretch = std::pow(zoom, random.uniform(-0.4, 0.4));
  const Span across(full.width, room.width, scale * stretch, aim.x1, aim.x2, random);
  const Span down(full.height, room.height, scale / stretch, aim.y1, aim.y2, random);
  const Size cut{across.length, down.length};
  const Size size{across.scaled, down.scaled};
  const Image part = resize(image.view().crop(across.start, down.start, cut), size);

  x += random.below(room.width - size.width + 1);
  y += random.below(room.height - size.height + 1);
  const bool flip = random.chance(0.5);
  const Recolouring recolouring(part, options_.augment.colour, random);
  recolouring.paste(part, flip, sample.image, x, y);
  if (frame.change) {
    const ImageView own = frame.change->view().crop(across.start / 2, down.start / 2, half_of(cut));
    recolouring.of_change().paste(resize(own, half_of(size)), flip, *sample.change, x / 2, y / 2);
  }

  for (const Detection& label : labels) {
    const Box whole =
        label.box.shifted(-static_cast<float>(across.start), -static_cast<float>(down.start));
    if (intersection(whole, cut.bounds()).area() <= kMinVisible * whole.area()) continue;
    Box box = rescale(whole, cut, size);
    if (flip) box = {size.bounds().x2 - box.x2, box.y1, size.bounds().x2 - box.x1, box.y2};
    box = box.shifted(static_cast<float>(x), static_cast<float>(y));
    if (box.area() > 0) sample.objects.push_back({box, 1, label.label});
  }
  sample.sources.push_back(frame.source);
}

Sample Sampler::sample(int side, Random& random) const {
  Sample result{blank_image({side, side}), {}, {}, {}};
  const bool with_reference = architecture_.reference && random.chance(options_.augment.paired);
  if (with_reference) {
    Image& change = result.change.emplace(half_of({side, side}));
    std::fill_n(change.row(0), change.stride() * change.size().height, kNoChange);
  }
  const std::vector<ImageInSet>& empty_images = frames_.empty_images();
  const auto draw = [&] { return frames_.next(with_reference, random); };
  if (random.chance(options_.augment.mosaic)) {
    const auto left = static_cast<int>(side * random.uniform(0.35, 0.65));
    const auto top = static_cast<int>(side * random.uniform(0.35, 0.65));
    for (const auto& [x, width] : {std::pair{0, left}, {left, side - left}}) {
      for (const auto& [y, height] : {std::pair{0, top}, {top, side - top}}) {
        place(draw(), x, y, {width, height}, random, result);
      }
    }
  } else {
    place(draw(), 0, 0, {side, side}, random, result);
  }
  if (!with_reference && !empty_images.empty() && random.chance(options_.augment.blend)) {
    Sample veil{blank_image({side, side}), {}, {}, {}};
    place(frames_.plain(random.pick(empty_images)), 0, 0, {side, side}, random, veil);
    const auto share = static_cast<int>(256 * random.uniform(0.15, 0.45));
    uint8_t* pixels = result.image.row(0);
    std::transform(pixels, pixels + result.image.stride() * side, veil.image.row(0), pixels,
                   [&](int a, int b) { return (a * (256 - share) + b * share + 128) >> 8; });
  }
  return result;
}

std::vector<Sample> Sampler::batch(int64_t step) const {
  const int side = Random(options_.seed, step).pick(crop_sizes_);
  const Share share = share_of_batch(options_);
  std::vector<Sample> samples(share.count);
  at::parallel_for(0, share.count, 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Random random(options_.seed, step, share.first + i + 1);
      samples[i] = sample(side, random);
    }
  });
  return samples;
}

std::vector<Image> Sampler::typical_images(int count) const {
  Random random(options_.seed, kTypicalStream);
  std::vector<Image> images;
  std::set<const LabelledImage*> drawn;
  for (int i = 0; i < count; ++i) {
    const ImageInSet source = frames_.draw(random);
    if (!drawn.insert(source.image).second) continue;
    const Image image = frames_.load(source);
    images.push_back(resize(image, architecture_.input_size(image.size())));
  }
  return images;
}

}  // namespace firesight
