// The curves are those of ITU-R BT.2100, the reference white BT.2408's and the matrix BT.2087's.
#include "media/video_colours.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace firesight {
namespace {

using Rgb = std::array<float, 3>;

constexpr int kTop = 65535;
constexpr double kWhiteNits = 203;

/// A function on the range from 0 to 1, as a table.
class Curve {
 public:
  explicit Curve(double (*function)(double)) : values_(kTop + 1) {
    for (int i = 0; i <= kTop; ++i) values_[i] = static_cast<float>(function(i / double{kTop}));
  }

  [[nodiscard]] float at_code(uint16_t code) const { return values_[code]; }
  [[nodiscard]] float at(float x) const {
    return values_[static_cast<size_t>(std::clamp(x, 0.0F, 1.0F) * kTop)];
  }

 private:
  std::vector<float> values_;
};

double hlg_scene_light(double signal) {
  return signal <= 0.5 ? signal * signal / 3
                       : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

/// From the scene's light to that of a display of 1,000 nits.
double hlg_gain(double luminance) { return 1000 / kWhiteNits * std::pow(luminance, 0.2); }

double pq_light(double signal) {
  const double power = std::pow(signal, 1 / 78.84375);
  const double ratio = std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power);
  return 10000 / kWhiteNits * std::pow(ratio, 1 / 0.1593017578125);
}

double srgb_light(double signal) {
  return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
}

double srgb_level(double light) {
  const double signal =
      light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return std::round(255 * signal);
}

Rgb scaled(const Rgb& rgb, float factor) {
  return {rgb[0] * factor, rgb[1] * factor, rgb[2] * factor};
}

Rgb from_bt2020(const Rgb& rgb) {
  const auto [r, g, b] = rgb;
  return {1.6605F * r - 0.5876F * g - 0.0728F * b, -0.1246F * r + 1.1329F * g - 0.0083F * b,
          -0.0182F * r - 0.1006F * g + 1.1187F * b};
}

/// Highlights bend towards white's level. All channels move together, so a flame keeps its hue.
Rgb tone_mapped(const Rgb& rgb) {
  constexpr float kKnee = 0.75F, kRoom = 1 - kKnee;
  const float peak = std::ranges::max(rgb), over = peak - kKnee;
  return over <= 0 ? rgb : scaled(rgb, (kKnee + kRoom * over / (over + kRoom)) / peak);
}

/// `deep` has 16 bits to a channel.
Image from_deep(const AVFrame& deep, AVColorTransferCharacteristic transfer, bool bt2020) {
  // They are never destroyed, as a thread may still be reading video while the process exits.
  static const auto& [kHlg, kGain, kPq, kSrgb, kLevel] =
      *new std::array{Curve(hlg_scene_light), Curve(hlg_gain), Curve(pq_light), Curve(srgb_light),
                      Curve(srgb_level)};
  const bool hlg = transfer == AVCOL_TRC_ARIB_STD_B67, pq = transfer == AVCOL_TRC_SMPTE2084;
  const Curve& light = hlg ? kHlg : pq ? kPq : kSrgb;
  Image image(Size{deep.width, deep.height});
  for (int y = 0; y < deep.height; ++y) {
    const auto* from =
        reinterpret_cast<const uint16_t*>(deep.data[0] + ptrdiff_t{y} * deep.linesize[0]);
    uint8_t* to = image.row(y);
    for (int x = 0; x < deep.width; ++x, from += 3) {
      Rgb rgb{light.at_code(from[0]), light.at_code(from[1]), light.at_code(from[2])};
      if (hlg) rgb = scaled(rgb, kGain.at(0.2627F * rgb[0] + 0.678F * rgb[1] + 0.0593F * rgb[2]));
      if (bt2020) rgb = from_bt2020(rgb);
      if (hlg || pq) rgb = tone_mapped(rgb);
      for (const float channel : rgb) *to++ = static_cast<uint8_t>(kLevel.at(channel));
    }
  }
  return image;
}

}  // namespace

Image to_srgb(const AVFrame& frame, const AVCodecParameters& stream,
              ffmpeg::Owned<SwsContext>& scaler) {
  const auto transfer =
      frame.color_trc != AVCOL_TRC_UNSPECIFIED ? frame.color_trc : stream.color_trc;
  const auto primaries = frame.color_primaries != AVCOL_PRI_UNSPECIFIED ? frame.color_primaries
                                                                        : stream.color_primaries;
  auto space = frame.colorspace != AVCOL_SPC_UNSPECIFIED ? frame.colorspace : stream.color_space;
  const bool hdr = transfer == AVCOL_TRC_ARIB_STD_B67 || transfer == AVCOL_TRC_SMPTE2084;
  const bool bt2020 = primaries == AVCOL_PRI_BT2020 || (hdr && primaries == AVCOL_PRI_UNSPECIFIED);
  if (bt2020 && space == AVCOL_SPC_UNSPECIFIED) space = AVCOL_SPC_BT2020_NCL;
  const bool deep = hdr || bt2020;

  const Size size{frame.width, frame.height};
  ffmpeg::set_conversion(scaler, size, frame.format, size,
                         deep ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24);
  const int* matrix = sws_getCoefficients(space);
  constexpr int kOne = 1 << 16;
  sws_setColorspaceDetails(scaler.get(), matrix, frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0,
                           matrix, 1, 0, kOne, kOne);
  // swscale writes past the end of a row, so it gets one of FFmpeg's padded frames.
  const ffmpeg::Owned<AVFrame> rgb = ffmpeg::own(av_frame_alloc());
  ffmpeg::check(sws_scale_frame(scaler.get(), rgb.get(), &frame), "convert a frame");
  if (deep) return from_deep(*rgb, transfer, bt2020);
  return Image(ImageView{rgb->data[0], size, rgb->linesize[0]});
}

}  // namespace firesight
