#include "firesight/base/samples.hpp"

#include <algorithm>
#include <vector>

#include "base/fail.hpp"

namespace firesight {
namespace {

constexpr int kFullScale = 0xFFFF;

int colours_of(const SampleLayout& layout) { return layout.channels < 3 ? 1 : 3; }

void check(size_t count, const SampleLayout& layout) {
  const auto [width, height] = layout.size;
  check_image_size(width, height);
  check_range("channels", layout.channels, 1, 4);
  if (count != static_cast<size_t>(width) * height * layout.channels) {
    fail<UsageError>("{} samples are not {} x {} pixels of {} channels", count, width, height,
                     layout.channels);
  }
}

/// The sample that stands for white.
int white_of(std::span<const uint16_t> samples, const SampleLayout& layout) {
  const int colours = colours_of(layout);
  int highest = 0;
  bool widened = true;
  for (size_t pixel = 0; pixel < samples.size(); pixel += layout.channels) {
    for (const int sample : samples.subspan(pixel, colours)) {
      if (sample != kFullScale) highest = std::max(highest, sample);
      widened = widened && (sample % 257 == 0 || sample % 256 == 0);
    }
  }
  int white = 0xFF;
  while (white < highest) white = white << 2 | 3;
  return widened ? kFullScale : white;
}

/// The 8-bit level of each sample.
std::vector<uint8_t> levels_up_to(int white) {
  std::vector<uint8_t> levels(kFullScale + 1, 255);
  for (int sample = 0; sample < white; ++sample)
    levels[sample] = static_cast<uint8_t>((sample * 255 + white / 2) / white);
  return levels;
}

template <class Sample, class Colour, class Alpha>
Image flatten(const Sample* pixel, const SampleLayout& layout, const Colour& colour_level,
              const Alpha& alpha_level) {
  const int colours = colours_of(layout);
  Image image(layout.size);
  bool visible = false;
  for (int y = 0; y < layout.size.height; ++y) {
    uint8_t* out = image.row(y);
    for (int x = 0; x < layout.size.width; ++x, pixel += layout.channels) {
      const int alpha = layout.channels > colours ? alpha_level(pixel[colours]) : 255;
      visible = visible || alpha > 0;
      for (int c = 0; c < 3; ++c) {
        int level = colour_level(pixel[colours == 1 ? 0 : c]);
        if (layout.inverted) level = 255 - level;
        if (!layout.premultiplied) level = (level * alpha + 127) / 255;
        *out++ = static_cast<uint8_t>(std::min(255, level + 255 - alpha));
      }
    }
  }
  if (!visible) fail("the picture is wholly transparent; save it without its alpha channel");
  return image;
}

}  // namespace

Image to_image(std::span<const uint8_t> samples, const SampleLayout& layout) {
  check(samples.size(), layout);
  const auto same = [](uint8_t sample) { return sample; };
  return flatten(samples.data(), layout, same, same);
}

Image to_image(std::span<const uint16_t> samples, const SampleLayout& layout) {
  check(samples.size(), layout);
  // Alpha may have another depth than the colours.
  int opaque = 0xFF;
  if (layout.channels > colours_of(layout)) {
    for (size_t i = layout.channels - 1; i < samples.size(); i += layout.channels) {
      while (opaque < samples[i]) opaque = opaque << 2 | 3;
    }
  }
  const std::vector<uint8_t> colours = levels_up_to(white_of(samples, layout));
  const std::vector<uint8_t> alphas = levels_up_to(opaque);
  return flatten(
      samples.data(), layout, [&](uint16_t sample) { return colours[sample]; },
      [&](uint16_t sample) { return alphas[sample]; });
}

}  // namespace firesight
